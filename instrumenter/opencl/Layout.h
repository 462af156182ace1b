// Gives each call, and each logged round of a loop, slots of its own.
// Work-items that pass a probe together then write to the same slot, whatever
// ways they have gone before.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_LAYOUT_H
#define GPUINSTR_INSTRUMENTER_OPENCL_LAYOUT_H

#include "opencl/Outline.h"

#include <set>

namespace gpuinstr::opencl {

struct Layout {
  /// The offsets and sizes that the probes refer to.
  std::string Macros;
  /// The keys of the kernels that have twins, and of all that they call.
  std::set<std::string> Used;
};

/// Also fills in the program's kernels.
Layout layOut(Outline &Program);

} // namespace gpuinstr::opencl

#endif
