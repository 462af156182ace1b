#include "cli/Commands.h"
#include "cli/Metrics.h"
#include "gpuinstr/RunFolder.h"
#include "gpuinstr/Settings.h"
#include "model/RunFiles.h"
#include "views/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

#include <cstring>
#include <ctime>
#include <random>

namespace gpuinstr {
namespace {

void say(const std::string &Text) {
  llvm::errs() << "gpuinstr: " + printable(Text) + "\n";
}

/// Sets the variables that the program and all its children will share.
std::string prepareRun(const RunOptions &Options, const Settings &Chosen) {
  std::string Folder = Options.Output.empty() ? Chosen.Output : Options.Output;
  if (Folder.empty())
    Folder = defaultRunFolder(Chosen.ProfileFolder, Options.Program.front(),
                              llvm::sys::Process::getProcessId(),
                              std::time(nullptr));
  llvm::SmallString<256> Absolute(Folder);
  std::ignore = llvm::sys::fs::make_absolute(Absolute);
  setVariable("GPUINSTR_OUTPUT", Absolute.str().str());
  std::random_device Random;
  setVariable("GPUINSTR_RUN_ID",
              std::to_string(Random()) + "-" + std::to_string(Random()));
  // The report says where the profile is.
  setVariable("GPUINSTR_QUIET", "1");
  return Folder;
}

std::optional<std::string> whyRefused(const Settings &Chosen) {
  for (const SettingProblem &Problem : Chosen.Problems)
    if (Problem.IsBadValue)
      return Problem.Message;
  if (Chosen.Metrics.empty())
    return std::nullopt;
  if (Chosen.Mode == format::Mode::Light)
    return "counters need the mode trace or profile";
  const std::optional<std::string> Why = whyBadMetrics(Chosen.Metrics);
  return Why ? std::optional(*Why + "; 'gpuinstr counters' lists them")
             : std::nullopt;
}

} // namespace

Outcome failToStart(const Command &Program, const Outcome &Result) {
  return {fail("cannot run " + Program.front() + ": " +
                   std::strerror(Result.StartError),
               Result.ExitStatus)};
}

Outcome runCommand(const RunOptions &Options, const ReportOptions &Report) {
  for (const auto &[Name, Value] : Options.Variables)
    setVariable(Name.c_str(), Value);
  const Settings Chosen = readSettings(environ);
  if (const std::optional<std::string> Problem = whyRefused(Chosen))
    return {fail(*Problem, UsageError)};

  // Standard output stays the program's alone.
  std::optional<llvm::raw_fd_ostream> Out;
  std::error_code Error;
  if (Options.LogFile.empty())
    Out.emplace(STDERR_FILENO, false);
  else
    Out.emplace(Options.LogFile, Error);
  if (Error)
    return {fail("cannot write " + Options.LogFile + ": " + Error.message(),
                 UsageError)};

  RunFiles Run{prepareRun(Options, Chosen), {}};
  const std::vector<std::string> Earlier = recordingsIn(Run.Folder);
  passOnStopSignals();
  const Outcome Result = runAndWait(Options.Program);
  if (Result.StartError)
    return failToStart(Options.Program, Result);
  restoreStopSignals();
  if (Chosen.Mode == format::Mode::Off)
    return Result;

  Run.Recordings = recordingsIn(Run.Folder);
  llvm::erase_if(Run.Recordings, [&](const std::string &Path) {
    return std::binary_search(Earlier.begin(), Earlier.end(), Path);
  });
  if (Run.Recordings.empty()) {
    say("nothing was recorded: " + Options.Program.front() +
        " made no GPU call, or was not built with gpuinstr-cc");
    return Result;
  }
  printReport(Run, Report, *Out);
  if (!Chosen.Quiet && (Report.Format == "text" || !Options.LogFile.empty()))
    say("profile written to " + Run.Folder);
  return Result;
}

} // namespace gpuinstr
