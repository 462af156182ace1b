// The options that the wrapper adds to a host command.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_ADDEDFLAGS_H
#define GPUINSTR_INSTRUMENTER_DRIVER_ADDEDFLAGS_H

#include "driver/Compiler.h"
#include "driver/HostCommand.h"
#include "driver/Options.h"

namespace gpuinstr {

/// Line tables and whole frames, for call paths. Every unit gets them, because
/// any function may be on the way to a probe.
Command compileFlags(const HostCommand &Host, const Compiler &Real);

/// The runtime, for a final link; nothing for any other command.
Command linkFlags(const HostCommand &Host, const Options &Chosen);

/// The same, but only if something that is linked has probes.
Command neededLinkFlags(const HostCommand &Host);

} // namespace gpuinstr

#endif
