// Scripts that bear the names of the compilers on PATH, and run each through
// gpuinstr-cc. They are kept, because build systems remember a compiler's path.
#ifndef GPUINSTR_ANALYZER_CLI_STANDINS_H
#define GPUINSTR_ANALYZER_CLI_STANDINS_H

#include "gpuinstr/Subprocess.h"

#include "llvm/Support/Error.h"

namespace gpuinstr {

/// Wrapper is gpuinstr-cc with its options. Returns a folder whose `bin` goes
/// first on PATH.
llvm::Expected<std::string> makeStandIns(const Command &Wrapper);

} // namespace gpuinstr

#endif
