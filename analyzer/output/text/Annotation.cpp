#include "output/text/Annotation.h"

#include "contract/Metrics.h"
#include "output/Text.h"
#include "output/text/CounterText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

namespace gpuinstr {
namespace {

constexpr size_t LongestKernelName = 40;

/// The figures to the left of the source. A column is shown only if some line
/// has a value in it.
class Margin {
public:
  explicit Margin(std::vector<std::string> Titles)
      : Titles(std::move(Titles)), Widths(this->Titles.size()) {}

  void measure(const std::vector<std::string> &Figures) {
    for (auto [Width, Figure, Title] : llvm::zip(Widths, Figures, Titles))
      if (Figure != NoValue)
        Width = std::max({Width, Figure.size() + 2, Title.size() + 2});
  }

  std::string heading() const { return format(Titles); }

  std::string format(const std::vector<std::string> &Figures = {}) const {
    std::string Text;
    for (const auto &[Index, Width] : llvm::enumerate(Widths)) {
      const bool IsShown =
          Width && Index < Figures.size() && Figures[Index] != NoValue;
      const std::string Figure = IsShown ? Figures[Index] : "";
      Text += std::string(Width - Figure.size(), ' ') + Figure;
    }
    return Text;
  }

private:
  std::vector<std::string> Titles;
  std::vector<size_t> Widths;
};

} // namespace

std::vector<std::string> printableLines(llvm::StringRef Text) {
  Text.consume_front("\xef\xbb\xbf");
  Text.consume_back("\n");
  std::vector<std::string> Lines;
  for (const llvm::StringRef Line : llvm::split(Text, '\n')) {
    std::string &Shown = Lines.emplace_back();
    size_t Column = 0;
    for (const llvm::StringRef Part : llvm::split(Line.rtrim(), '\t')) {
      const bool FollowsTab = Part.begin() != Line.begin();
      const std::string Character =
          std::string(FollowsTab ? 4 - Column % 4 : 0, ' ') + printable(Part);
      Column += columnsOf(Character);
      Shown += Character;
    }
  }
  return Lines;
}

Annotations::Annotations(const Profile &Run) : Legend(deviceLineLegend(Run)) {
  const Labels Words(Run);
  for (const Row &ReportRow : Run.Rows)
    if (ReportRow.Of.From->Where.Line &&
        ReportRow.Of.Kind != GPUINSTR_KIND_RANGE) {
      lineAt(ReportRow.Of.From->Where).Own.add(ReportRow.Sum);
      Files[ReportRow.Of.From->Where.Source].DeviceNs +=
          ReportRow.Sum.DeviceNs.value_or(0);
      addCallers(ReportRow);
    }
  for (const Row &ReportRow : groupRows(Run, Grouping::Line))
    if (showsCounters(ReportRow) && ReportRow.Of.From &&
        ReportRow.Of.From->Where.Line)
      addKernel(ReportRow, Words);
  addDeviceLines(groupRows(Run, Grouping::Name), Words);
}

Annotations::Line &Annotations::lineAt(const Location &Place) {
  File &In = Files[Place.Source];
  In.Spelling = Place.File;
  return In.Lines[Place.Line];
}

void Annotations::addCallers(const Row &ReportRow) {
  const Origin &From = *ReportRow.Of.From;
  if (!ReportRow.Sum.DeviceNs)
    return;
  // A recursive call counts once.
  llvm::SmallPtrSet<const Location *, 16> Counted = {From.Where.SameLine};
  for (const Location *Caller : From.callers())
    if (Caller->Line && Counted.insert(Caller->SameLine).second) {
      Line &At = lineAt(*Caller);
      At.CalleesNs = At.CalleesNs.value_or(0) + *ReportRow.Sum.DeviceNs;
      At.CalleesAreEstimate |= ReportRow.Sum.DeviceIsEstimate;
    }
}

void Annotations::addKernel(const Row &Kernel, const Labels &Words) {
  std::vector<std::string> &Remarks = lineAt(Kernel.Of.From->Where).Remarks;
  const CounterSet Counted = Kernel.Sum.mainCounters();
  const std::optional<Bound> Busiest = boundOf(Counted);
  Remarks.push_back("each launch of " +
                    Words.title(Kernel.Of, LongestKernelName) + ":" +
                    (Busiest                ? " " + boundText(*Busiest)
                     : Counted.IsFromProbes ? " " + sourceText(Counted)
                                            : ""));
  constexpr size_t Width = 72;
  Remarks.emplace_back();
  for (const auto &[Name, Values] : kernelCounters(Counted)) {
    const std::string Text =
        "  " + Name + " " + counterText(Values.mean(), Values.Unit);
    if (Remarks.back().size() + Text.size() > Width && !Remarks.back().empty())
      Remarks.emplace_back();
    Remarks.back() += Text;
  }
  if (Remarks.back().empty())
    Remarks.resize(Remarks.size() - 2);
}

// A device line's shares are relative to one kernel. If several kernels contain
// the line, the margin shows the kernel with the most time, and the others go
// into remarks.
void Annotations::addDeviceLines(const std::vector<Row> &Kernels,
                                 const Labels &Words) {
  constexpr double SmallestShare = 0.05;
  for (const Row &Kernel : Kernels)
    for (const CounterSet &Counted : mainOfEachKernel(Kernel.Sum.Counted)) {
      const double Samples = Counted.mean(metrics::inside::Samples).value_or(0);
      for (const Location *Place : linesInOrder(Counted)) {
        const Counters::Sums &Sums = Counted.Lines.at(Place);
        Line &At = lineAt(*Place);
        const std::vector<std::string> Figures =
            deviceLineFigures(Counted, Sums);
        const std::vector<Stall> Stalls = stallsOf(Counted, &Sums);
        std::string Remark;
        if (At.DeviceFigures.empty()) {
          At.DeviceFigures = Figures;
        } else {
          Remark = "in " + Words.title(Kernel.Of, LongestKernelName) + ":";
          for (const auto &[Title, Figure] :
               llvm::zip(DeviceLineTitles, Figures))
            Remark += Figure == NoValue
                          ? ""
                          : std::string("  ") + Title + " " + Figure;
        }
        if (!Stalls.empty() && Counted.mean(Sums, metrics::inside::Samples) >=
                                   SmallestShare * Samples)
          Remark += (Remark.empty() ? "" : "; ") +
                    shareText(Stalls.front().Share) + " " +
                    Stalls.front().Meaning;
        if (!Remark.empty())
          At.Remarks.push_back(Remark);
      }
    }
}

std::vector<std::string> Annotations::files() const {
  std::vector<std::string> Names;
  llvm::append_range(Names, llvm::make_first_range(Files));
  llvm::stable_sort(Names, [&](const std::string &A, const std::string &B) {
    return Files.at(A).DeviceNs > Files.at(B).DeviceNs;
  });
  return Names;
}

std::vector<std::string> Annotations::titles() {
  std::vector<std::string> Titles = {"calls",      "failed", "GPU",
                                     "in callees", "host",   "bytes"};
  llvm::append_range(Titles, DeviceLineTitles);
  return Titles;
}

std::vector<std::string> Annotations::figuresOf(const Line &At) {
  const Totals &Sum = At.Own;
  std::vector<std::string> Figures = {
      nonzeroText(Sum.Calls),
      nonzeroText(Sum.Failed),
      timeText(Sum.DeviceNs, Sum.DeviceIsEstimate),
      timeText(At.CalleesNs, At.CalleesAreEstimate),
      timeText(Sum.HostNs, Sum.HostIsEstimate),
      bytesText(Sum.Bytes)};
  llvm::append_range(Figures, At.DeviceFigures);
  return Figures;
}

void Annotations::print(const std::string &Source, const SourceText &Content,
                        std::optional<unsigned> Context,
                        llvm::raw_ostream &Out) const {
  const std::map<unsigned, Line> &Lines = Files.at(Source).Lines;
  Margin Left(titles());
  std::set<unsigned> Shown;
  for (const auto &[Number, At] : Lines) {
    Left.measure(figuresOf(At));
    Shown.insert(Number);
  }
  const bool HasText = !Content.Text.empty();
  const std::vector<std::string> Text =
      HasText ? printableLines(Content.Text) : std::vector<std::string>();
  for (unsigned Number = 1; Number <= Text.size(); ++Number) {
    const auto Near = Lines.lower_bound(minus(Number, Context.value_or(0)));
    if (!Context ||
        (Near != Lines.end() && minus(Near->first, Number) <= *Context))
      Shown.insert(Number);
  }
  Out << Left.heading() << "   line | " << printable(spellingOf(Source))
      << '\n';
  unsigned Last = 0;
  for (const unsigned Number : Shown) {
    if (HasText && Last && Number > Last + 1)
      Out << Left.format() << "    ... |\n";
    Last = Number;
    const auto At = Lines.find(Number);
    Out << (At == Lines.end() ? Left.format()
                              : Left.format(figuresOf(At->second)))
        << llvm::format_decimal(Number, 7) << " |"
        << (Number > Text.size() || Text[Number - 1].empty()
                ? ""
                : " " + Text[Number - 1])
        << '\n';
    for (size_t I = 0; At != Lines.end() && I < At->second.Remarks.size(); ++I)
      Out << Left.format() << "        |   ^ "
          << printable(At->second.Remarks[I]) << '\n';
  }
  if (llvm::any_of(Lines, [](const auto &Entry) {
        return !Entry.second.DeviceFigures.empty();
      }))
    printWrapped(Out << '\n', "  ", Legend);
}

} // namespace gpuinstr
