// The options that the wrapper adds to a host command.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_ADDEDFLAGS_H
#define GPUINSTR_INSTRUMENTER_DRIVER_ADDEDFLAGS_H

#include "driver/Compiler.h"
#include "driver/HostCommand.h"

namespace gpuinstr {

/// Line tables and whole frames, for sites and call paths. Every unit gets
/// them, because any function may be on the way to a probe.
Command compileFlags(const HostCommand &Host, Family Kind);
/// Those of them without which calls have no exact lines.
Command lineFlags(const HostCommand &Host, Family Kind);
/// The one that keeps the frames of tail calls, unless the user has chosen.
Command wholeFrameFlags(const HostCommand &Host);

/// All the options for compiling a unit's wrappers, for the unit's own target.
Command wrapperFlags(const HostCommand &Host);

/// Whether it is a final link.
bool takesRuntime(const HostCommand &Host);
bool linksStatically(const HostCommand &Host);
/// Processor is empty for this machine's.
Command withRuntime(const Command &Arguments, const HostCommand &Host,
                    bool IsStatic, const std::string &Processor);
/// The runtime only for objects that cannot load it, as those of the first
/// release cannot.
Command withNeededRuntime(const Command &Arguments, const HostCommand &Host,
                          const std::string &Processor);

} // namespace gpuinstr

#endif
