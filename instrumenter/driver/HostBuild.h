#ifndef GPUINSTR_INSTRUMENTER_DRIVER_HOSTBUILD_H
#define GPUINSTR_INSTRUMENTER_DRIVER_HOSTBUILD_H

#include "driver/Compiler.h"
#include "driver/Options.h"

namespace gpuinstr {

/// Does what `Real Arguments...` does, with probes. Real takes the options of
/// GCC.
Outcome wrapHostCompiler(const Compiler &Real, const Command &Arguments,
                         const Options &Chosen);

} // namespace gpuinstr

#endif
