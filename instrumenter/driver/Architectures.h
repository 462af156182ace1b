// Builds for the oldest architecture that a toolkit has, in place of one that
// it has dropped.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_ARCHITECTURES_H
#define GPUINSTR_INSTRUMENTER_DRIVER_ARCHITECTURES_H

#include "driver/NvccCommand.h"

namespace gpuinstr {

/// Whether it names an architecture that some toolkit has dropped.
bool namesOldArchitecture(const NvccCommand &Nvcc);

/// From the output of `nvcc --list-gpu-arch`; 0 if it lists none.
unsigned oldestArchitecture(llvm::StringRef Listing);

/// Returns the names that were replaced, such as sm_35.
std::vector<std::string> replaceDroppedArchitectures(NvccCommand &Nvcc,
                                                     unsigned Oldest);

} // namespace gpuinstr

#endif
