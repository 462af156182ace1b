// The single steps of a wrapped GCC or Clang command.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_HOSTTOOLS_H
#define GPUINSTR_INSTRUMENTER_DRIVER_HOSTTOOLS_H

#include "driver/Compiler.h"
#include "driver/HostCommand.h"
#include "driver/RewriterProtocol.h"
#include "driver/Scratch.h"

namespace gpuinstr {

/// A command of ours, whose messages are kept from the user.
struct QuietOutcome : Outcome {
  std::string Messages;

  /// The first error among the messages, or else how it ended.
  std::string firstError() const;
};

/// What the steps of one command share. Those that fail say why, in words that
/// can follow "because".
class HostTools {
public:
  HostTools(const Compiler &Real, Family Kind, const HostCommand &Host,
            const Options &Chosen);

  /// Makes the temporary folder, and keeps a source that comes on standard
  /// input.
  llvm::Error prepare();

  /// Runs the compiler, through the launcher, where the user sees it.
  Outcome runPlain(const Command &Arguments);
  /// The same, but its messages are handed back. Both keep what goes to
  /// standard output, if that is the command's output file.
  QuietOutcome runHeldBack(const Command &Arguments);
  QuietOutcome runQuietly(const Command &Arguments);

  /// False if the optimiser may make one instruction of two lines' calls.
  bool keepsCallsApart() const;

  /// Where the command, which does not link, leaves a source's code.
  std::string outputOf(const Argument &Source) const;
  /// Were we killed, make would take the plain output for the probed one.
  void withdrawOutput(const Argument &Source) const;
  /// The command on one of its sources, or on Instead in its place, with more
  /// options. Gives the object or the assembly, and leaves none behind.
  llvm::Expected<std::string> compileAgain(size_t Index, const Command &Instead,
                                           const Command &More);
  /// Compiles Input with these options alone, and gives the object.
  llvm::Expected<std::string> compileApart(Command Flags, const Command &Input);

  /// Gives the path of the source's preprocessed text.
  llvm::Expected<std::string> preprocess(const Argument &Source);
  UnitRequest requestFor(const Argument &Source, const std::string &Text);
  llvm::Expected<UnitReport> rewrite(const UnitRequest &Request);

  const Compiler &Real;
  const Family Kind;
  const HostCommand &Host;
  const Options &Chosen;
  Scratch Files;
  /// What the wrapper adds to each compile.
  Command CompileFlags;
  /// The target's, unless it is this machine's.
  std::string Processor;

private:
  QuietOutcome capture(const Command &Words, const std::string &Output);
  Command quietFlags() const;

  std::string SavedInput;
  std::string SavedOutput;
};

/// Words with More among its options.
Command joined(Command Words, const Command &More);

} // namespace gpuinstr

#endif
