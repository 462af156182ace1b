#ifndef GPUINSTR_INSTRUMENTER_DRIVER_TARGET_H
#define GPUINSTR_INSTRUMENTER_DRIVER_TARGET_H

#include "driver/Compiler.h"
#include "driver/HostCommand.h"

namespace gpuinstr {

/// The processor that a command builds for, as a target triple starts with it.
/// Empty if it is this machine's.
std::string foreignProcessor(const Compiler &Real, const HostCommand &Host);

} // namespace gpuinstr

#endif
