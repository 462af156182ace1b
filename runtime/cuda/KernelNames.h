// The kernels that probed units registered, by their host function. It fills
// before main, needs no recording and takes no lock, so it survives fork.
#ifndef GPUINSTR_RUNTIME_CUDA_KERNELNAMES_H
#define GPUINSTR_RUNTIME_CUDA_KERNELNAMES_H

#include <cstdint>
#include <string>

namespace gpuinstr::cuda {

void registerKernel(const void *HostFunction, std::string_view Name);

struct KernelName {
  /// A copy, since the library may be unloaded.
  std::string Text;
  uint64_t Hash;
};

/// Null for a kernel that no probed unit registered.
const KernelName *registeredKernel(const void *HostFunction);

} // namespace gpuinstr::cuda

#endif
