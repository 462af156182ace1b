// A stand-in is a script that has a compiler's name, and runs that compiler
// through gpuinstr-cc. The scripts are kept after the build, because build
// systems remember a compiler's path.
#ifndef GPUINSTR_ANALYZER_CLI_STANDINS_H
#define GPUINSTR_ANALYZER_CLI_STANDINS_H

#include "support/Subprocess.h"

#include "llvm/Support/Error.h"

#include <map>

namespace gpuinstr {

struct StandIns {
  /// The stand-ins' folder. Its `bin` subfolder must go first on PATH.
  std::string Folder;
  /// New values for the variables, such as CC and CXX, that named a compiler by
  /// its full path.
  std::map<std::string, std::string> Variables;
};

/// Wrapper is gpuinstr-cc with its options.
llvm::Expected<StandIns> makeStandIns(const Command &Wrapper);

} // namespace gpuinstr

#endif
