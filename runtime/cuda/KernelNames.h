// The kernels that probed units registered, by their host function. It fills
// before main, needs no recording and takes no lock, so it survives fork.
#ifndef GPUINSTR_RUNTIME_CUDA_KERNELNAMES_H
#define GPUINSTR_RUNTIME_CUDA_KERNELNAMES_H

#include <string_view>

namespace gpuinstr::cuda {

void registerKernel(const void *HostFunction, std::string_view Name);

/// Empty for a kernel that no probed unit registered.
std::string_view registeredKernel(const void *HostFunction);

} // namespace gpuinstr::cuda

#endif
