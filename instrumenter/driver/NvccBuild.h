// nvcc drives its own compile, with gpuinstr-cc as its host compiler.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_NVCCBUILD_H
#define GPUINSTR_INSTRUMENTER_DRIVER_NVCCBUILD_H

#include "driver/Compiler.h"
#include "driver/Options.h"

namespace gpuinstr {

Outcome wrapNvcc(const Compiler &Nvcc, const Command &Arguments,
                 const Options &Chosen);

/// For a script that starts nvcc, by any path and with any host compiler.
Outcome wrapNvccScript(const Compiler &Script, const Command &Arguments,
                       const Options &Chosen);

/// The user's host compiler, if this process was started in its place.
std::optional<Compiler> takeNvccHostCompiler(const Command &Arguments);

} // namespace gpuinstr

#endif
