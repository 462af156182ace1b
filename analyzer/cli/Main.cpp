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
  Tool.footer(
      "Example:\n  gpuinstr-cc nvcc a.cu && ./a.out && gpuinstr report");
}

Outcome runTool(Command Words) {
  CLI::App Tool("GPU time by source line, for programs built with gpuinstr-cc.",
                "gpuinstr");
  describe(Tool);
  ReportOptions Reporting;
  std::string Path;
  RunOptions Running;
  BuildOptions Building;
  const CLI::App *Build = addBuild(Tool, Building);
  const CLI::App *Report = addReport(Tool, Reporting, Path);
  const CLI::App *Run = addRun(Tool, Running, Reporting);
  AnnotateOptions Annotating;
  CountersOptions Listing;
  const CLI::App *Annotate = addAnnotate(Tool, Annotating);
  AdviseOptions Advising;
  const CLI::App *Advise = addAdvise(Tool, Advising);
  WhatIfOptions Supposing;
  const CLI::App *WhatIf = addWhatIf(Tool, Supposing);
  DiffOptions Comparing;
  const CLI::App *Diff = addDiff(Tool, Comparing);
  HtmlOptions Showing;
  const CLI::App *Html = addHtml(Tool, Showing);
  ExportOptions Exporting;
  const CLI::App *Export = addExport(Tool, Exporting);
  MergeOptions Merging;
  const CLI::App *Merge = addMerge(Tool, Merging);
  const CLI::App *Counters = addCounters(Tool, Listing);
  const CLI::App *Doctor = addDoctor(Tool);
  bool IsForRuntime = false;
  const CLI::App *Peaks = addPeaks(Tool, IsForRuntime);
  if (!Words.empty() && Words.front() == "run")
    Running.Program = takeCommand(*Run, Words);
  if (!Words.empty() && Words.front() == "build")
    Building.Build = takeCommand(*Build, Words);
  if (const std::optional<int> Status = parse(Tool, Words))
    return {*Status};
  Progress::startClock();
  if (*Report)
    return {reportCommand(Path, Reporting)};
  if (*Annotate)
    return {annotateCommand(Annotating)};
  if (*Advise)
    return {adviseCommand(Advising)};
  if (*WhatIf)
    return {whatIfCommand(Supposing)};
  if (*Diff)
    return {diffCommand(Comparing)};
  if (*Html)
    return {htmlCommand(Showing)};
  if (*Export)
    return {exportCommand(Exporting)};
  if (*Merge)
    return {mergeCommand(Merging)};
  if (*Counters)
    return {countersCommand(Listing)};
  if (*Peaks)
    return {peaksCommand(IsForRuntime)};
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
