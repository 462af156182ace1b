// Scripts that bear the names of the compilers on PATH, and run each through
// gpuinstr-cc. They are kept, because build systems remember a compiler's path.
#ifndef GPUINSTR_ANALYZER_CLI_STANDINS_H
#define GPUINSTR_ANALYZER_CLI_STANDINS_H

#include "support/Subprocess.h"

#include "llvm/Support/Error.h"

#include <map>

namespace gpuinstr {

struct StandIns {
  /// Its `bin` goes first on PATH.
  std::string Folder;
  /// New values for those of CC, CXX and the like that hold a full path.
  std::map<std::string, std::string> Variables;
};

/// Wrapper is gpuinstr-cc with its options.
llvm::Expected<StandIns> makeStandIns(const Command &Wrapper);

} // namespace gpuinstr

#endif
