// Runs nvcc, or a script around it, with the stand-ins of DeviceTools.h.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_KERNELPROBES_H
#define GPUINSTR_INSTRUMENTER_DRIVER_KERNELPROBES_H

#include "support/Subprocess.h"

namespace gpuinstr {

Outcome runWithKernelProbes(const Command &Nvcc, const Redirects &Streams,
                            bool Strict);

} // namespace gpuinstr

#endif
