// Clang compiles a CUDA source twice, for the device and for the host. Only the
// host side is compiled again, with the device code of the plain object.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_CLANGCUDA_H
#define GPUINSTR_INSTRUMENTER_DRIVER_CLANGCUDA_H

#include "driver/HostTools.h"

namespace gpuinstr {

/// Compiles Rewritten, the host side of Source, to Output. PlainObject is the
/// plain compile's, or empty if that left none.
QuietOutcome compileCudaHostSide(HostTools &Tools, const HostCommand &Host,
                                 const Argument &Source,
                                 const std::string &Rewritten,
                                 std::string PlainObject,
                                 const std::string &Output,
                                 const Command &Added);

} // namespace gpuinstr

#endif
