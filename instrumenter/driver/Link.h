#ifndef GPUINSTR_INSTRUMENTER_DRIVER_LINK_H
#define GPUINSTR_INSTRUMENTER_DRIVER_LINK_H

#include "driver/HostTools.h"

namespace gpuinstr {

/// Runs a link, with the runtime if it can have one. What links plain links
/// here too, and Missed says if that left it without the runtime. Unless
/// IsShown, the user has seen the plain link's messages already.
Outcome linkWithRuntime(HostTools &Tools, const Command &Arguments,
                        bool IsShown, std::vector<Shortfall> &Missed);

} // namespace gpuinstr

#endif
