#include "cli/Commands.h"
#include "output/DiffReport.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace gpuinstr {
namespace {

/// The exit status when a side is blind or empty.
constexpr int LacksWork = 3;

llvm::Expected<Side> loadSide(const std::vector<std::string> &Paths,
                              const ReadingOptions &Reading,
                              std::string &Filter) {
  Side Result;
  for (const std::string &Path : Paths) {
    llvm::Expected<std::vector<RunFiles>> Runs = findEveryRun(Path);
    if (!Runs)
      return Runs.takeError();
    for (const RunFiles &Files : *Runs) {
      const std::string &Named =
          llvm::sys::fs::is_regular_file(Path) ? Path : Files.Folder;
      auto Run = readRun(Files, Reading);
      if (!Run)
        return Reading.Filters.empty()
                   ? Run.takeError()
                   : llvm::createFileError(Named, Run.takeError());
      Filter = (*Run)->Kept.Options;
      Result.add(**Run, Named);
    }
  }
  return Result;
}

} // namespace

// For diff, exit status 1 means a regression, so every error gives status 2.
int diffCommand(DiffOptions Options) {
  if (Options.After.empty() && Options.Before.size() != 2)
    return fail("name two sides, as in 'gpuinstr diff A B' or 'gpuinstr diff "
                "A1 A2 --against B1 B2'",
                UsageError);
  if (Options.After.empty()) {
    Options.After = {Options.Before.back()};
    Options.Before.pop_back();
  }
  Gate Limit{std::nullopt, Options.WithHost};
  if (Options.FailAbove) {
    llvm::StringRef Number = *Options.FailAbove;
    double Percent = 0;
    if (!Number.consume_back("%") || Number.empty() ||
        !llvm::to_float(Number, Percent) || !std::isfinite(Percent) ||
        Percent < 0)
      return fail("--fail-above takes a percentage, such as 10%, and not '" +
                      *Options.FailAbove + "'",
                  UsageError);
    Limit.Fraction = Percent / 100;
  }
  std::array<Side, 2> Sides;
  std::string Filter;
  for (const auto &[Paths, Into] : {std::pair(&Options.Before, &Sides[0]),
                                    std::pair(&Options.After, &Sides[1])}) {
    if (llvm::Error Problem =
            loadSide(*Paths, Options.Reading, Filter).moveInto(*Into))
      return fail(llvm::toString(std::move(Problem)), UsageError);
    if (Limit.Fraction && Into->Unreliable)
      return fail(
          flawText(*Into->Unreliable) +
              ", so it can neither pass nor fail; 'gpuinstr report' says why",
          Into->LacksWork ? LacksWork : UsageError);
  }
  Comparison Found = compare(Sides[0], Sides[1], Limit);
  Found.Filter = Filter;
  if (Options.Format == "json")
    printDiffJson(Found, llvm::outs());
  else if (Options.Format == "markdown")
    printDiffMarkdown(Found, Options.Top, llvm::outs());
  else
    printDiffText(Found, Options.Top, llvm::outs());
  if (checkOutput(llvm::outs()))
    return UsageError;
  return llvm::any_of(Sides,
                      [](const Side &S) { return S.LacksWork || S.LacksTimes; })
             ? LacksWork
             : Found.fails();
}

} // namespace gpuinstr
