// Sees the calls that make programs and kernels, and lets twins take launches.
// Both functions change nothing unless counters are asked for.
#ifndef GPUINSTR_RUNTIME_OPENCL_TWINS_TWINHOOKS_H
#define GPUINSTR_RUNTIME_OPENCL_TWINS_TWINHOOKS_H

#include "opencl/Hooks.h"

namespace gpuinstr::opencl {

void hookForTwins(cl_icd_dispatch &Table, Station At);
void *hookExtensionForTwins(void *Real, std::string_view Name, Station At);

} // namespace gpuinstr::opencl

#endif
