// The single steps of a wrapped GCC or Clang command.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_HOSTTOOLS_H
#define GPUINSTR_INSTRUMENTER_DRIVER_HOSTTOOLS_H

#include "driver/Compiler.h"
#include "driver/HostCommand.h"
#include "driver/Messages.h"
#include "driver/Options.h"
#include "driver/Scratch.h"

namespace gpuinstr {

/// A command of ours, whose messages are kept from the user.
struct QuietOutcome : Outcome {
  std::string Messages;

  /// The first error among the messages, as a shortfall of Source.
  Shortfall firstError(llvm::StringRef Source, llvm::StringRef Failed) const;
};

struct RewrittenSource {
  /// Stands for the source in a command; empty when nothing was probed.
  Command Words;
  std::vector<Shortfall> Missed;
  /// For Task::Show and Task::List.
  Outcome Result;
};

class HostTools {
public:
  HostTools(const Compiler &Real, const HostCommand &Host,
            const Options &Chosen)
      : Real(Real), Host(Host), Chosen(Chosen) {}

  /// Makes the temporary files, and keeps a source that comes on standard
  /// input.
  llvm::Error prepare();

  /// Index is the source's among the command's arguments.
  RewrittenSource rewrite(size_t Index);

  /// Runs the compiler, through the launcher, where the user sees it.
  Outcome runPlain(const Command &Arguments, bool KeepOutput = true);
  QuietOutcome runQuietly(const Command &Arguments);

  Scratch &files() { return Files; }

private:
  QuietOutcome capture(const Command &Words, const std::string &Output);
  QuietOutcome preprocess(const Argument &Source, const std::string &Output);

  const Compiler &Real;
  const HostCommand &Host;
  const Options &Chosen;
  Scratch Files;
  std::string LanguageMark;
  std::string SavedInput;
};

} // namespace gpuinstr

#endif
