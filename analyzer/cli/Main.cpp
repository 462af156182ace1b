#include "cli/Nvprof.h"
#include "cli/Options.h"
#include "recording/Progress.h"

using namespace gpuinstr;

namespace {

/// Removes the user's command from the end of Words, and returns it exactly as
/// it was typed. The command starts after "--", or at the first word that is
/// not one of Owner's options.
Command takeCommand(const CLI::App &Owner, Command &Words) {
  size_t Start = 1;
  while (Start < Words.size() && Words[Start].rfind('-', 0) == 0 &&
         Words[Start] != "--") {
    const CLI::Option *Known = Owner.get_option_no_throw(Words[Start]);
    Start += Known && Known->get_items_expected_min() > 0 ? 2 : 1;
  }
  Start = std::min(Start, Words.size());
  const bool HasSeparator = Start < Words.size() && Words[Start] == "--";
  Command Taken(Words.begin() + static_cast<ptrdiff_t>(Start + HasSeparator),
                Words.end());
  Words.resize(Start);
  return Taken;
}

/// Parses the command line. Returns an exit status if the tool should stop, as
/// after --help or a usage error.
std::optional<int> parse(CLI::App &Tool, const Command &Words) {
  if (!Words.empty() && Words.front() == "run")
    for (const std::string &Word : Words)
      if (const std::optional<std::string> Why = whyNotNvprofOption(Word))
        return fail(*Why, UsageError);
  try {
    Tool.parse(Command(Words.rbegin(), Words.rend()));
  } catch (const CLI::ParseError &Problem) {
    if (Problem.get_exit_code() == 0)
      return Tool.exit(Problem);
    return fail(Problem.what() + std::string("; see --help"), UsageError);
  }
  return std::nullopt;
}

void describe(CLI::App &Tool) {
  Tool.set_version_flag("--version", "gpuinstr " GPUINSTR_VERSION);
  Tool.require_subcommand(0, 1);
}

/// Adds the commands that need only their options, and runs the one that was
/// named.
class PlainCommands {
public:
  explicit PlainCommands(CLI::App &Tool) : Tool(Tool) {}

  template <typename Options, typename Action>
  void add(CLI::App *(*Add)(CLI::App &, Options &), Action Run) {
    const auto Given = std::make_shared<Options>();
    All.emplace_back(Add(Tool, *Given), [Given, Run] { return Run(*Given); });
  }

  std::optional<int> runNamed() const {
    for (const auto &[Own, Run] : All)
      if (*Own)
        return Run();
    return std::nullopt;
  }

private:
  CLI::App &Tool;
  std::vector<std::pair<const CLI::App *, std::function<int()>>> All;
};

Outcome runTool(Command Words) {
  CLI::App Tool("GPU time by source line, for CUDA and OpenCL programs.",
                "gpuinstr");
  describe(Tool);
  ReportOptions Reporting;
  std::string Path;
  RunOptions Running;
  BuildOptions Building;
  const CLI::App *Build = addBuild(Tool, Building);
  const CLI::App *Report = addReport(Tool, Reporting, Path);
  const CLI::App *Run = addRun(Tool, Running, Reporting);
  PlainCommands Others(Tool);
  Others.add(addAnnotate, annotateCommand);
  Others.add(addAdvise, adviseCommand);
  Others.add(addWhatIf, whatIfCommand);
  Others.add(addDiff, diffCommand);
  Others.add(addHtml, htmlCommand);
  Others.add(addExport, exportCommand);
  Others.add(addMerge, mergeCommand);
  Others.add(addTop, topCommand);
  Others.add(addStart,
             [](auto &Given) { return startOrStopCommand(true, Given); });
  Others.add(addStop,
             [](auto &Given) { return startOrStopCommand(false, Given); });
  Others.add(addCounters, countersCommand);
  const CLI::App *Doctor = addDoctor(Tool);
  Others.add(addPeaks, peaksCommand);
  // Last, because a command that is added later inherits it.
  Tool.footer(
      "Example:\n  gpuinstr-cc nvcc a.cu && ./a.out && gpuinstr report");
  if (!Words.empty() && Words.front() == "run")
    Running.Program = takeCommand(*Run, Words);
  if (!Words.empty() && Words.front() == "build")
    Building.Build = takeCommand(*Build, Words);
  if (const std::optional<int> Status = parse(Tool, Words))
    return {*Status};
  Progress::startClock();
  if (const std::optional<int> Status = Others.runNamed())
    return {*Status};
  if (*Report)
    return {reportCommand(Path, Reporting)};
  if (*Doctor)
    return {doctorCommand()};
  if (*Build && Building.Build.empty())
    return {
        fail("no build is named; try 'gpuinstr build -- make'", UsageError)};
  if (*Build)
    return buildCommand(Building);
  if (!*Run)
    return {fail("no command is named; see --help", UsageError)};
  if (Running.Program.empty())
    return {
        fail("no program is named; try 'gpuinstr run -- ./a.out'", UsageError)};
  return runCommand(Running, Reporting);
}

/// Opens /dev/null in place of any closed standard stream, so that no file
/// opened later gets that descriptor. The stream still acts as closed: it is
/// read-only, so writes fail, and close-on-exec, so a child does not get it.
void holdClosedStreams() {
  for (const int Stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(Stream, F_GETFD) < 0)
      open(NullDevice, O_RDONLY | O_CLOEXEC);
}

} // namespace

int main(int Count, char **Values) {
  holdClosedStreams();
  Outcome Result;
  try {
    Result = runTool({Values + 1, Values + Count});
  } catch (const std::exception &Problem) {
    Result = {fail(Problem.what())};
  }
  // If a write to standard error has failed, LLVM would otherwise exit with
  // status 1 when it destroys the stream.
  llvm::errs().clear_error();
  exitLike(Result);
}
