#include "driver/Driver.h"

#include "driver/HostBuild.h"
#include "driver/Messages.h"
#include "driver/NvccBuild.h"
#include "driver/Selection.h"
#include "driver/Surroundings.h"

#include <cstring>

namespace gpuinstr {
namespace {

/// Set for everything below a wrapper, such as the gcc that mpicc starts.
constexpr const char *ActiveVariable = "GPUINSTR_CC_ACTIVE";

Outcome cannotRun(const std::string &Program, const Outcome &Result) {
  return fail("cannot run " + Program + ": " + std::strerror(Result.StartError),
              Result.ExitStatus);
}

Outcome wrap(const Compiler &Real, const Command &Arguments,
             const Options &Chosen) {
  passOnStopSignals();
  const bool IsNested = !Chosen.UnderNvcc && !variable(ActiveVariable).empty();
  setVariable(ActiveVariable, "1");
  offerUserHeader();
  const Outcome Result = IsNested ? runAndWait(Real.plainCommand(Arguments))
                         : Real.isNvcc()
                             ? wrapNvcc(Real, Arguments, Chosen)
                             : wrapHostCompiler(Real, Arguments, Chosen);
  return Result.StartError ? cannotRun(Real.plainCommand({}).front(), Result)
                           : Result;
}

bool isUsableSelection(const Options &Chosen) {
  llvm::Expected<Selection> Read = Selection::read(Chosen.SelectFile);
  if (!Read)
    return fail(llvm::toString(Read.takeError())).succeeded();
  for (const Shortfall &Problem : Read->problems())
    Problem.print(Chosen.Strict);
  return !Chosen.Strict || Read->problems().empty();
}

} // namespace

Outcome runTool(Command Arguments, Task Goal, llvm::StringRef Usage) {
  constexpr int UsageError = 2;
  constexpr int NotFound = 127;
  Options Chosen = Options::fromEnvironment();
  if (const std::optional<Compiler> Host = takeNvccHostCompiler(Arguments)) {
    Chosen.UnderNvcc = true;
    return wrap(*Host, Arguments, Chosen);
  }
  Chosen.Goal = Goal;
  const Command Launcher = takeLauncher(Arguments);
  // Such as the archiver, which a rule for links starts too.
  if (!Launcher.empty() && Arguments.empty()) {
    const Outcome Result = runAndWait(Launcher);
    return Result.StartError ? cannotRun(Launcher.front(), Result) : Result;
  }
  const std::string CheckedSelection = Chosen.SelectFile;
  if (llvm::Error Failure = Chosen.parse(Arguments))
    return fail(llvm::toString(std::move(Failure)), UsageError);
  if (Chosen.Help || Chosen.Version) {
    if (Chosen.Help)
      llvm::outs() << Usage;
    else
      llvm::outs() << ToolName << " " GPUINSTR_VERSION "\n";
    return {};
  }
  if (Arguments.empty())
    return fail(llvm::Twine("no compiler is named; try '") + ToolName +
                    " nvcc a.cu', or --help",
                UsageError);
  // When its look-up fails, ccache runs the command itself and keeps nothing.
  if (isCacheLookup(Arguments))
    return {1};
  if (Chosen.SelectFile != CheckedSelection && !isUsableSelection(Chosen))
    return {UsageError};
  hideStandIns();
  std::optional<Compiler> Real = takeCompiler(Arguments);
  if (!Real)
    return fail("cannot find the compiler '" + Arguments.front() + "'" +
                    (Arguments.front().find('/') == std::string::npos
                         ? " on PATH"
                         : ""),
                NotFound);
  Real->Launcher.insert(Real->Launcher.begin(), Launcher.begin(),
                        Launcher.end());
  return wrap(*Real, Arguments, Chosen);
}

} // namespace gpuinstr
