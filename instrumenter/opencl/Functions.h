// Writes the probed copy of each function in a unit.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_FUNCTIONS_H
#define GPUINSTR_INSTRUMENTER_OPENCL_FUNCTIONS_H

#include "opencl/Prober.h"

namespace gpuinstr::opencl {

/// A function's definition or prototype, and what goes with it in the twins'
/// unit.
struct Declaration {
  std::string Key;
  Span Tokens;
  /// Empty for a kernel's prototype. A kernel's twin needs the macros
  /// gpuinstr_start and gpuinstr_end.
  std::string Probed;
  bool IsKernel;
};

/// Adds the unit's functions to the outline, and returns them in order.
std::vector<Declaration> probeFunctions(const ParsedUnit &In, Outline &Program);

} // namespace gpuinstr::opencl

#endif
