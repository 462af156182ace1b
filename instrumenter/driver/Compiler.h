// Finds the real compiler behind a name, a launcher or a link to ourselves, and
// what kind it is.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_COMPILER_H
#define GPUINSTR_INSTRUMENTER_DRIVER_COMPILER_H

#include "support/Subprocess.h"

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace gpuinstr {

enum class Family : uint8_t {
  Unknown,
  Gcc,
  Clang,
  Flang,
  NvidiaFortran,
  /// A script that takes a host compiler's options and starts nvcc.
  NvccScript,
};

struct Compiler {
  /// What the build puts ahead of the compiler, such as ccache; or empty.
  Command Launcher;
  /// As the user named it, which some compilers repeat in their messages.
  std::string Path;

  bool isNvcc() const;
  /// Whether a script or a launcher decides which compiler runs.
  bool isIndirect() const;
  /// A compiler's name may not tell, and a launcher may choose by the command's
  /// macros. Then it is asked for its version.
  Family identify(const Command &Arguments) const;

  /// With the launcher.
  Command plainCommand(const Command &Arguments) const;
  /// Without a launcher that only caches or distributes the work. Any other may
  /// swap the compiler, and so stays.
  Command directCommand(const Command &Arguments) const;
};

/// Searches PATH as a shell would.
std::optional<std::string> findProgram(llvm::StringRef Name);

/// CMake's launchers come ahead of gpuinstr-cc, and would take it for the
/// compiler. So they are run as `gpuinstr-cc --launcher LAUNCHER...
/// gpuinstr-cc`, and this takes them off. Without a second gpuinstr-cc it takes
/// every word.
Command takeLauncher(Command &Arguments);

/// Takes the caches and the compiler off the front of Arguments. On failure
/// Arguments starts with the name that was not found.
std::optional<Compiler> takeCompiler(Command &Arguments);

} // namespace gpuinstr

#endif
