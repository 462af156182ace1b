// Finds the real compiler behind a name, a launcher or a link to ourselves.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_COMPILER_H
#define GPUINSTR_INSTRUMENTER_DRIVER_COMPILER_H

#include "gpuinstr/Subprocess.h"

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace gpuinstr {

struct Compiler {
  /// ccache or its like, with which the plain compiles are run; or empty.
  Command Launcher;
  /// As the user named it, which some compilers repeat in their messages.
  std::string Path;

  bool isNvcc() const;
  bool isClang() const;
  bool isGcc() const;
  /// With the launcher.
  Command plainCommand(const Command &Arguments) const;
};

/// Searches PATH as a shell would.
std::optional<std::string> findProgram(llvm::StringRef Name);

/// Takes the launchers and the compiler off the front of Arguments. On failure
/// Arguments starts with the name that was not found.
std::optional<Compiler> takeCompiler(Command &Arguments);

} // namespace gpuinstr

#endif
