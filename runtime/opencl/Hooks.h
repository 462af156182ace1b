// Sees the OpenCL calls that have no probe: those of prebuilt libraries, of
// programs that were not rebuilt, and through pointers. A hook stands in a
// table of functions, and does what a probe's wrapper would have done.
#ifndef GPUINSTR_RUNTIME_OPENCL_HOOKS_H
#define GPUINSTR_RUNTIME_OPENCL_HOOKS_H

#include "core/BackendState.h"
#include "opencl/Library.h"

#include <CL/cl_icd.h>

namespace gpuinstr::opencl {

/// Replaces each hooked function in the table by its hook. Null entries, and
/// those that are hooks already, stay.
void hookTable(cl_icd_dispatch &Table, Station At);

/// Set when there were more drivers and loaders than hooks, so that some
/// function has stayed as it was.
inline std::atomic<bool> RanOutOfHooks{false};

} // namespace gpuinstr::opencl

#endif
