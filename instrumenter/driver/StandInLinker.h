// A command that compiles and links has objects only while its linker runs. So
// it is run with gpuinstr-cc in the linker's place, which keeps them; they get
// their probes, and are linked by a second command.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_STANDINLINKER_H
#define GPUINSTR_INSTRUMENTER_DRIVER_STANDINLINKER_H

#include "driver/Scratch.h"
#include "support/Subprocess.h"

#include <optional>

namespace gpuinstr {

/// Compilers that start while one lives put their temporary files in its
/// folder.
class StandInLinker {
public:
  explicit StandInLinker(Scratch &Files);
  ~StandInLinker();
  StandInLinker(const StandInLinker &) = delete;
  StandInLinker &operator=(const StandInLinker &) = delete;

  /// Arguments, after the option that makes GCC or Clang find it first.
  Command aheadOf(Command Arguments) const;

  /// Gives the objects that the last command compiled, in the link's order, and
  /// forgets them. None if the compiler went to its real linker.
  std::optional<Command> takeObjects() const;

private:
  std::string Folder;
  std::string OldTemporaryFolder;
};

/// Does the stand-in's work, if this process was started by such a name.
std::optional<Outcome> actAsLinker(llvm::StringRef Name,
                                   const Command &Arguments);

} // namespace gpuinstr

#endif
