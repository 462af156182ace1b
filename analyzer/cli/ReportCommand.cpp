#include "cli/Commands.h"
#include "model/Progress.h"
#include "views/Report.h"
#include "views/Text.h"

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
                llvm::function_ref<int(Profile &)> Use) {
  llvm::Expected<RunFiles> Files = findRun(Path);
  if (!Files)
    return fail(llvm::toString(Files.takeError()));
  llvm::Expected<Profile> Run = loadProfile(*Files);
  if (!Run)
    return fail(llvm::toString(Run.takeError()));
  const int Status = Use(*Run);
  return checkOutput(llvm::outs()) ? Failure : Status;
}

void printCaveats(const Profile &Run) {
  for (const std::string &Caveat : caveatsOf(Run))
    llvm::errs() << "gpuinstr: note: " + printable(Caveat) + "\n";
  if (!Run.Suspects.empty())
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
  // Not before, since `gpuinstr run` has waited for its program.
  Progress::startClock();
  llvm::Expected<Profile> Run = loadProfile(Files);
  if (!Run)
    return fail(llvm::toString(Run.takeError()));
  const Grouping By = groupingsByName().at(Options.By);
  Report Content{*Run, By, groupRows(*Run, By), std::nullopt, Options.Top};
  if (Options.Events)
    if (llvm::Error Problem = readTimeline(*Run).moveInto(Content.Timeline))
      return fail(llvm::toString(std::move(Problem)));

  if (Options.Calls)
    if (llvm::Error Problem = readCalls(*Run).moveInto(Content.Calls))
      return fail(llvm::toString(std::move(Problem)));

  if (Options.Format == "json")
    printJson(Content, Out);
  else if (Options.Format == "csv")
    printCsv(Content, Out);
  else
    printText(Content, Out);
  if (checkOutput(Out))
    return Failure;
  if (Options.Format == "csv")
    printCaveats(*Run);
  return 0;
}

int reportCommand(const std::string &Path, const ReportOptions &Options) {
  if (const std::optional<std::string> Problem = whyRefused(Options))
    return fail(*Problem, UsageError);
  llvm::Expected<RunFiles> Files = findRun(Path);
  if (!Files)
    return fail(llvm::toString(Files.takeError()));
  return printReport(*Files, Options, llvm::outs());
}

} // namespace gpuinstr
