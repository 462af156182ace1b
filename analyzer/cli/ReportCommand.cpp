#include "cli/Commands.h"
#include "output/Caveats.h"
#include "output/FigureText.h"
#include "output/Report.h"
#include "output/Text.h"
#include "recording/Progress.h"

namespace gpuinstr {

int fail(const std::string &Message, int Status) {
  llvm::errs() << "gpuinstr: " + toned(llvm::errs(), Tone::Bad, "error:") +
                      " " + printable(Message) + "\n";
  return Status;
}

int checkOutput(llvm::raw_fd_ostream &Out) {
  Out.flush();
  const std::error_code Error = Out.error();
  Out.clear_error();
  return Error ? fail("cannot write the report: " + Error.message()) : 0;
}

int withProfile(const std::string &Path,
                llvm::function_ref<int(const Profile &)> Use) {
  llvm::Expected<RunFiles> Files = findRun(Path);
  if (!Files)
    return fail(llvm::toString(Files.takeError()));
  auto Run = loadProfile(*Files);
  if (!Run)
    return fail(llvm::toString(Run.takeError()));
  const int Status = Use(**Run);
  return checkOutput(llvm::outs()) ? Failure : Status;
}

void printCaveats(const Profile &Run, const std::vector<std::string> &Caveats) {
  for (const std::string &Caveat : Caveats)
    llvm::errs() << "gpuinstr: note: " + printable(Caveat) + "\n";
  if (!Run.UnfinishedLines.empty())
    llvm::errs() << "gpuinstr: note: some launches are not known to have "
                    "finished; the text and JSON reports name them\n";
}

std::vector<std::string> groupingChoices() {
  std::vector<std::string> Names;
  for (const auto &[Name, By] : groupingsByName())
    Names.push_back(Name);
  return Names;
}

std::optional<std::string> whyRefused(const ReportOptions &Options) {
  if (Options.Events && Options.Calls && Options.Format == "csv")
    return "one CSV table cannot list both the calls and the device's work; "
           "ask for each with 'gpuinstr report'";
  return std::nullopt;
}

int printReport(const RunFiles &Files, const ReportOptions &Options,
                llvm::raw_fd_ostream &Out) {
  // Restart the clock here, so that the time that `gpuinstr run` waited for its
  // program does not count towards the progress line's delay.
  Progress::startClock();
  auto Loaded = loadProfile(Files);
  if (!Loaded)
    return fail(llvm::toString(Loaded.takeError()));
  const Profile &Run = **Loaded;
  const bool ListsEvents = Options.Events || Options.Calls;
  if (const std::string Why = whyNoEvents(Run); ListsEvents && !Why.empty())
    return fail(Why);
  // Unfinished launches on several ranks also need the trace, which aligns the
  // ranks' clocks to find the oldest launch.
  std::optional<Trace> Events;
  if (ListsEvents || (!Run.UnfinishedLines.empty() && Run.Ranks.size() > 1))
    Events.emplace(Run);
  const Report Content{Run,
                       Events ? &*Events : nullptr,
                       groupingsByName().at(Options.By),
                       Options.Top,
                       Options.Events,
                       Options.Calls};
  if (Options.Format == "json")
    printJson(Content, Out);
  else if (Options.Format == "csv")
    printCsv(Content, Out);
  else
    printText(Content, Out);
  if (checkOutput(Out))
    return Failure;
  if (Options.Format == "csv")
    printCaveats(Run, caveatsOf(Run, Content.Events));
  return 0;
}

int reportCommand(const std::string &Path, const ReportOptions &Options) {
  if (Options.ListFigures) {
    printFigureReference(llvm::outs());
    return checkOutput(llvm::outs());
  }
  if (const std::optional<std::string> Problem = whyRefused(Options))
    return fail(*Problem, UsageError);
  llvm::Expected<RunFiles> Files = findRun(Path);
  if (!Files)
    return fail(llvm::toString(Files.takeError()));
  return printReport(*Files, Options, llvm::outs());
}

} // namespace gpuinstr
