// What the wrapper has to know of the build around it.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_SURROUNDINGS_H
#define GPUINSTR_INSTRUMENTER_DRIVER_SURROUNDINGS_H

#include "driver/Messages.h"

#include "llvm/ADT/ArrayRef.h"

namespace gpuinstr {

/// Whether a configure step is trying the compiler out. A warning of ours, or
/// an error under --strict, would change what it concludes.
bool isConfigureCheck(const Command &Arguments);

/// Whether ccache has started us to find its key. It cannot see the real
/// compiler behind us, so a hit could be stale.
bool isCacheLookup(const Command &Arguments);

/// Under `gpuinstr build`, takes its stand-ins off PATH: below a wrapper every
/// compiler is the real one.
void hideStandIns();
/// Tells `gpuinstr build` what a wrapped command made, and what it missed.
void reportToBuild(const Command &Outputs, llvm::ArrayRef<Shortfall> Missed);

/// Puts gpuinstr.h on every compiler's include path, without touching commands.
void offerUserHeader();

} // namespace gpuinstr

#endif
