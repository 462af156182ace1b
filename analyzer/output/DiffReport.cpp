#include "output/DiffReport.h"

#include "output/Fields.h"
#include "output/Text.h"
#include "output/text/Table.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

std::string relativeText(const Shift &Delta) {
  if (Delta.Before <= 0 || Delta.After <= 0)
    return NoValue;
  return (Delta.After < Delta.Before ? "-" : "+") +
         shareText(std::abs(Delta.After / Delta.Before - 1));
}

std::string fromTo(const Shift &Delta, std::string (*Text)(Count)) {
  return Text(wholeNumber(Delta.Before)) + " -> " +
         Text(wholeNumber(Delta.After));
}

std::string placeText(const LineChange &Line) {
  const Location &Where = Line.latest().Where;
  if (!Where.Line)
    return Where.Function.empty() ? Where.Module : Where.Function;
  const bool HasMoved = Line.Before && Line.Before->Where.Line != Where.Line;
  return Where.File + ":" + std::to_string(Where.Line) +
         (HasMoved ? " (was " + std::to_string(Line.Before->Where.Line) + ")"
                   : "");
}

std::string whatText(const SideLine &Line) {
  return Line.Kind == GPUINSTR_KIND_COPY ? "copy " + Line.Name
         : Line.Name.empty()             ? Line.Api
                                         : Line.Name;
}

/// Short names for the lines, by which different kernels stay distinct.
class LineTitles {
public:
  explicit LineTitles(const Comparison &Found) {
    std::set<std::string> Names;
    for (const LineChange &Line : Found.Lines)
      if (Line.latest().Kind == GPUINSTR_KIND_KERNEL)
        Names.insert(whatText(Line.latest()));
    Kernels = withoutSignatures(Names);
    const auto Forms = llvm::make_second_range(Kernels);
    All = NameSet({Forms.begin(), Forms.end()});
  }

  std::string of(const SideLine &Line) const {
    if (!Line.Label.empty())
      return printable(Line.Label);
    const auto Kernel = Kernels.find(whatText(Line));
    return Kernel == Kernels.end() ? printable(whatText(Line)) : Kernel->second;
  }

  NameSet All;

private:
  std::map<std::string, std::string> Kernels;
};

/// Returns a row of titles, then a row for each changed line. Left is set to
/// the number of lines omitted because of Top.
std::vector<TableRow> changedRows(const Comparison &Found,
                                  const LineTitles &Titles, size_t Top,
                                  size_t &Left) {
  std::vector<TableRow> Rows = {
      {{"status", "time", "before", "after", "change", "calls", "bytes"},
       "line",
       "what"}};
  Left = 0;
  for (const LineChange &Line : Found.Lines) {
    if (Line.status() == llvm::StringRef("same"))
      continue;
    if (Top && Rows.size() > Top && !Line.IsRegression) {
      ++Left;
      continue;
    }
    const Shift &Time = Line.IsRegression && !Line.DeviceNs.exceedsNoise()
                            ? Line.HostNs
                            : Line.time();
    Rows.push_back(
        {{Line.IsRegression ? "REGRESSED" : Line.status(),
          &Time == &Line.HostNs ? "host" : "GPU",
          Line.Before ? durationText(wholeNumber(Time.Before)) : NoValue,
          Line.After ? durationText(wholeNumber(Time.After)) : NoValue,
          relativeText(Time),
          Line.calls().exceedsNoise() ? fromTo(Line.calls(), countText)
                                      : NoValue,
          Line.bytes().exceedsNoise() ? fromTo(Line.bytes(), bytesText)
                                      : NoValue},
         placeText(Line),
         Titles.of(Line.latest()),
         &Titles.All});
    if (Line.IsRegression || Line.status() == llvm::StringRef("faster"))
      Rows.back().Shown = Line.IsRegression ? Tone::Bad : Tone::Good;
  }
  return Rows;
}

std::vector<std::string> summaryOf(const Comparison &Found) {
  const auto Total = [](const char *Title, const Shift &Delta) {
    return Title + fromTo(Delta, durationText) + " (" + relativeText(Delta) +
           (Delta.exceedsNoise() ? ")" : ", within the noise)");
  };
  return {countOf(Found.RunsBefore, "run", "runs") + " against " +
              countText(Found.RunsAfter),
          Total("GPU time: ", Found.DeviceNs),
          Total("Wall time: ", Found.WallNs)};
}

/// Returns the sentences that say whether the gate passed. They repeat each
/// regression's full path, because the table may truncate it.
std::vector<std::string> verdictOf(const Comparison &Found) {
  if (!Found.Limit.Fraction)
    return {};
  const std::string Above =
      " slower by more than " + shareText(Found.Limit.Fraction);
  const LineTitles Titles(Found);
  std::vector<std::string> Lines;
  for (const LineChange &Line : Found.Lines)
    if (Line.IsRegression)
      Lines.push_back("Failed: " + placeText(Line) + ", " +
                      Titles.All.fitted(Titles.of(*Line.After), 60) + ", is" +
                      Above);
  if (Found.TotalIsRegression)
    Lines.push_back("Failed: the run's total is" + Above);
  if (Lines.empty())
    Lines.push_back("Passed: nothing is" + Above);
  return Lines;
}

/// Escapes Markdown's special characters as numeric character references, which
/// no dialect treats as markup, a link or a mention.
std::string asMarkdown(const std::string &Text) {
  std::string Safe;
  for (const char C : printable(Text))
    Safe += llvm::StringRef("\\`*_{}[]<>#|~&!$@").contains(C)
                ? "&#" + std::to_string(int{C}) + ";"
                : std::string(1, C);
  return Safe;
}

std::vector<std::string> notesOf(const Comparison &Found) {
  std::vector<std::string> Notes;
  if (!Found.Filter.empty())
    Notes.push_back("only the calls that " + Found.Filter +
                    " keeps are compared");
  llvm::append_range(Notes, llvm::map_range(Found.Flaws, flawText));
  if (Found.HiddenByNoise)
    Notes.push_back("the GPU time of " + std::to_string(Found.HiddenByNoise) +
                    " of the main lines is over the limit, but by less than "
                    "its noise; more runs a side may tell");
  if (std::min(Found.RunsBefore, Found.RunsAfter) < EnoughRuns)
    Notes.emplace_back("with fewer than 3 runs a side, host times and copies "
                       "to and from the host must double to count as slower");
  return Notes;
}

} // namespace

std::string flawText(const Flaw &Found) {
  switch (Found.Why) {
  case Flaw::Cause::DidNotFinish:
    return Found.Path + " did not finish well";
  case Flaw::Cause::IsDamaged:
    return Found.Path + " has a damaged recording";
  case Flaw::Cause::IsBlind:
    return Found.Path + " may have missed device work";
  case Flaw::Cause::IsEmpty:
    return Found.Path + " has no timed device work";
  case Flaw::Cause::LacksDeviceTimes:
    break;
  }
  return Found.Path + " lacks device times";
}

void printDiffText(const Comparison &Found, size_t Top,
                   llvm::raw_ostream &Out) {
  Out << llvm::join(summaryOf(Found), "\n") << "\n\n";
  const LineTitles Titles(Found);
  size_t Left = 0;
  if (const std::vector<TableRow> Rows = changedRows(Found, Titles, Top, Left);
      Rows.size() > 1)
    printTable(Out, Rows);
  else
    Out << "No line has changed beyond the noise.\n";
  Out << (Left ? "  ... and " + countText(Left) + " more; --top 0 shows all\n\n"
               : "\n");
  for (const std::string &Note : notesOf(Found))
    printWrapped(Out, "Note: ", Note + ".");
  for (const std::string &Line : verdictOf(Found))
    Out << toned(Out, Found.fails() ? Tone::Bad : Tone::Good,
                 printable(Line) + ".")
        << '\n';
}

void printDiffMarkdown(const Comparison &Found, size_t Top,
                       llvm::raw_ostream &Out) {
  for (const std::string &Line : verdictOf(Found))
    Out << "**" << asMarkdown(Line) << ".**\n\n";
  for (const std::string &Line : summaryOf(Found))
    Out << "- " << asMarkdown(Line) << '\n';
  const LineTitles Titles(Found);
  size_t Left = 0;
  const std::vector<TableRow> Rows = changedRows(Found, Titles, Top, Left);
  Out << (Rows.size() > 1 ? "\n" : "\nNo line has changed beyond the noise.\n");
  for (size_t I = 0; Rows.size() > 1 && I < Rows.size(); ++I) {
    Out << "| " << asMarkdown(Rows[I].Place) << " | "
        << asMarkdown(Titles.All.fitted(Rows[I].What, 60));
    for (const std::string &Figure : Rows[I].Figures)
      Out << " | " << asMarkdown(Figure);
    Out << (I ? " |\n" : " |\n|---|---|---|---|--:|--:|--:|--:|--:|\n");
  }
  if (Left)
    Out << "\nAnd " << countText(Left) << " more.\n";
  for (const std::string &Note : notesOf(Found))
    Out << "\nNote: " << asMarkdown(Note) << ".\n";
}

void printDiffJson(const Comparison &Found, llvm::raw_ostream &Out) {
  using llvm::json::Object;
  using llvm::json::Value;
  const auto Of = [](const Shift &Delta) {
    return Object{{"before", wholeNumber(Delta.Before)},
                  {"after", wholeNumber(Delta.After)},
                  {"noise", wholeNumber(Delta.Noise)}};
  };
  llvm::json::OStream Json(Out, 2);
  Json.object([&] {
    writeFields(Json, {{"format_version", 1},
                       {"runs_before", Found.RunsBefore},
                       {"runs_after", Found.RunsAfter},
                       {"fail_above", Found.Limit.Fraction},
                       {"failed", Found.fails()},
                       {"total_regressed", Found.TotalIsRegression},
                       {"device_ns", Of(Found.DeviceNs)},
                       {"wall_ns", Of(Found.WallNs)}});
    Json.attributeArray("lines", [&] {
      for (const LineChange &Line : Found.Lines)
        Json.object([&] {
          const SideLine &Latest = Line.latest();
          writeFields(Json, {{"status", Line.status()},
                             {"regressed", Line.IsRegression},
                             {"kind", kindName(Latest.Kind)},
                             {"api", textValue(Latest.Api)},
                             {"name", textValue(Latest.Name)}});
          writeFields(Json, fieldsOf(Latest.Where));
          writeFields(Json,
                      {{"line_before", Line.Before && Line.Before->Where.Line
                                           ? Value(Line.Before->Where.Line)
                                           : nullptr},
                       {"device_ns", &Line.time() == &Line.DeviceNs
                                         ? Value(Of(Line.DeviceNs))
                                         : nullptr},
                       {"host_ns", Of(Line.HostNs)}});
          for (const auto &[Which, Moved] : Line.Others)
            Json.attribute(Which->Name, Of(Moved));
        });
    });
    Json.attributeArray("notes", [&] {
      for (const std::string &Note : notesOf(Found))
        Json.value(textValue(Note));
    });
  });
  Out << '\n';
}

} // namespace gpuinstr
