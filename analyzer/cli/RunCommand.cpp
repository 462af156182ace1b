#include "cli/Commands.h"
#include "cli/Injection.h"
#include "cli/Metrics.h"
#include "cli/Nvprof.h"
#include "contract/Settings.h"
#include "output/Text.h"
#include "recording/RunFiles.h"
#include "support/Job.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <chrono>
#include <cstring>
#include <ctime>
#include <random>

namespace gpuinstr {
namespace {

void say(const std::string &Text) {
  llvm::errs() << "gpuinstr: " + printable(Text) + "\n";
}

/// Sets the variables that the program and all its children will share.
std::string prepareRun(const RunOptions &Options, const Settings &Chosen,
                       const std::optional<RankInJob> &Job) {
  std::string Folder = Chosen.Output;
  if (Folder.empty() && Job)
    Folder = defaultJobFolder(Chosen.ProfileFolder, *Job);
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
  // The runtime may be loaded long after the program has started.
  if (Chosen.DelayNs || Chosen.DurationNs)
    setVariable("GPUINSTR_DELAY_FROM",
                settings::secondsText(
                    std::chrono::system_clock::now().time_since_epoch() /
                    std::chrono::nanoseconds(1)));
  // Silence the runtime's message, because `gpuinstr run` itself says where the
  // profile is.
  setVariable("GPUINSTR_QUIET", "1");
  return Folder;
}

bool isOfRank(llvm::StringRef Recording, uint32_t Rank) {
  llvm::StringRef Name = llvm::sys::path::stem(Recording);
  return Name.consume_front(rankFileStem(Rank)) &&
         (Name.empty() || Name.front() == '-');
}

/// Lists in Run the recordings that the program has just made. If there are
/// none, prints a message and returns false.
bool findNewRecordings(RunFiles &Run, const std::vector<std::string> &Earlier,
                       const std::optional<RankInJob> &Job,
                       const std::string &Program) {
  Run.Recordings = recordingsIn(Run.Folder);
  llvm::erase_if(Run.Recordings, [&](const std::string &Path) {
    return std::binary_search(Earlier.begin(), Earlier.end(), Path) ||
           (Job && !isOfRank(Path, Job->Rank));
  });
  if (Run.Recordings.empty())
    say("nothing was recorded: " + whyNothingWasRecorded(Program));
  return !Run.Recordings.empty();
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

llvm::Error setVariables(const RunOptions &Options,
                         const ReportOptions &Report) {
  if (Report.Calls && !readSettings(environ).Apis.Driver)
    setVariable("GPUINSTR_API", "runtime");
  for (auto [Name, Value] : Options.Variables) {
    if (Name == "GPUINSTR_METRICS_KERNELS")
      if (llvm::Error Problem = kernelsFromNvprof(Value).moveInto(Value))
        return Problem;
    setVariable(Name.c_str(), Value);
  }
  const Settings Chosen = readSettings(environ);
  if (Chosen.Mode != format::Mode::Light &&
      (Options.Variables.count("GPUINSTR_LIGHT_BUDGET") ||
       Options.Variables.count("GPUINSTR_LIGHT_TIMER")))
    return llvm::createStringError(
        "--light-budget and --light-timer need --mode light");
  if (Chosen.Source == CounterSource::Probes && Chosen.Metrics.empty())
    setVariable("GPUINSTR_METRICS", "accesses");
  else if (Chosen.Metrics.empty() &&
           (Options.Variables.count("GPUINSTR_METRICS_ALL_BLOCKS") ||
            Options.Variables.count("GPUINSTR_METRICS_MODEL")))
    return llvm::createStringError("--all-blocks and --device-model need "
                                   "--metrics, such as --metrics accesses");
  // Here %p is gpuinstr's own pid, because the folder must be named before the
  // program starts.
  llvm::Expected<std::string> Folder = expandFileName(Options.Output, getpid());
  if (Folder && !Folder->empty())
    setVariable("GPUINSTR_OUTPUT", *Folder);
  return Folder.takeError();
}

/// Opens the report's output. The default is standard error, which leaves
/// standard output to the program. This is called twice. Before the program
/// starts, Pid is 0: an existing log is not truncated yet, and a name that
/// contains the pid is only checked. The call after the run truncates or opens
/// it.
llvm::Error openLog(llvm::StringRef Pattern, pid_t Pid,
                    std::optional<llvm::raw_fd_ostream> &Out) {
  if (Pattern.empty() || Pattern == "%1" || Pattern == "%2") {
    Out.emplace(Pattern == "%1" ? STDOUT_FILENO : STDERR_FILENO, false);
    return llvm::Error::success();
  }
  llvm::Expected<std::string> Name = expandFileName(Pattern, Pid);
  if (!Name)
    return Name.takeError();
  std::error_code Error;
  // Do not truncate /dev/stdout or the like, which may be redirected to a file
  // that the program has just written.
  if (Pid && !llvm::StringRef(*Name).starts_with("/dev/") &&
      llvm::sys::fs::is_regular_file(*Name))
    std::ignore = truncate(Name->c_str(), 0);
  if (Out)
    return llvm::Error::success();
  if (Pid || *Name == llvm::cantFail(expandFileName(Pattern, 1)))
    Out.emplace(*Name, Error, llvm::sys::fs::OF_Append);
  else if (const llvm::StringRef Folder = llvm::sys::path::parent_path(*Name);
           !Folder.empty())
    Error = llvm::sys::fs::access(Folder, llvm::sys::fs::AccessMode::Write);
  return Error ? llvm::createStringError("cannot write " + Pattern + ": " +
                                         Error.message())
               : llvm::Error::success();
}

} // namespace

Outcome failToStart(const Command &Program, const Outcome &Result) {
  return {fail("cannot run " + Program.front() + ": " +
                   std::strerror(Result.StartError),
               Result.ExitStatus)};
}

Outcome runCommand(const RunOptions &Options, const ReportOptions &Report) {
  if (llvm::Error Problem = setVariables(Options, Report))
    return {fail(llvm::toString(std::move(Problem)), UsageError)};
  const Settings Chosen = readSettings(environ);
  if (const std::optional<std::string> Problem = whyRefused(Chosen))
    return {fail(*Problem, UsageError)};

  if (const std::optional<std::string> Problem = whyRefused(Report))
    return {fail(*Problem, UsageError)};
  std::optional<llvm::raw_fd_ostream> Out;
  if (llvm::Error Problem = openLog(Options.LogFile, 0, Out))
    return {fail(llvm::toString(std::move(Problem)), UsageError)};

  const std::optional<RankInJob> Job = findRankInJob();
  RunFiles Run{prepareRun(Options, Chosen, Job), {}, Job.has_value()};
  const std::vector<std::string> Earlier = recordingsIn(Run.Folder);
  if (Chosen.Mode != format::Mode::Off)
    requestInjection(Options.Program.front());
  passOnStopSignals();
  const Outcome Result = runAndWait(Options.Program);
  if (Result.StartError) {
    const Outcome Failed = failToStart(Options.Program, Result);
    if (Report.Events)
      say("--events takes no list here; for nvprof's events, use --metrics");
    return Failed;
  }
  restoreStopSignals();
  // A failure to write the report must not kill gpuinstr with a signal, which
  // would replace the program's exit status.
  for (const int Signal : {SIGPIPE, SIGXFSZ})
    static_cast<void>(std::signal(Signal, SIG_IGN));
  if (llvm::Error Problem = openLog(Options.LogFile, Result.Pid, Out)) {
    fail(llvm::toString(std::move(Problem)));
    Out.emplace(STDERR_FILENO, false);
  }
  // From here on, the exit status is the program's, even if the report fails.
  try {
    if (Chosen.Mode != format::Mode::Off &&
        findNewRecordings(Run, Earlier, Job, Options.Program.front())) {
      printReport(Run, Report, *Out);
      if (!Chosen.Quiet &&
          (Report.Format == "text" || !Options.LogFile.empty()))
        say("profile written to " + Run.Folder);
    }
  } catch (const std::exception &Problem) {
    fail(Problem.what());
  }
  checkOutput(*Out);
  return Result;
}

} // namespace gpuinstr
