#ifndef GPUINSTR_INSTRUMENTER_DRIVER_DRIVER_H
#define GPUINSTR_INSTRUMENTER_DRIVER_DRIVER_H

#include "driver/Options.h"

namespace gpuinstr {

/// Runs gpuinstr-cc or gpuinstr-rewrite: Arguments are our options, a compiler
/// and its arguments.
Outcome runTool(Command Arguments, Task Goal, llvm::StringRef Usage);

} // namespace gpuinstr

#endif
