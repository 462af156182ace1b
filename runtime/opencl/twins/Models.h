// Finds out how a device runs neighbouring work-items.
#ifndef GPUINSTR_RUNTIME_OPENCL_TWINS_MODELS_H
#define GPUINSTR_RUNTIME_OPENCL_TWINS_MODELS_H

#include "opencl/twins/Build.h"

namespace gpuinstr::opencl {

/// Also says in the recording what is known, and what is assumed.
DeviceModel modelOf(const BuildTarget &For, cl_kernel Kernel,
                    uint64_t GroupItems, Catalog &Names);

} // namespace gpuinstr::opencl

#endif
