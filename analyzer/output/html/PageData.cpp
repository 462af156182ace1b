#include "output/html/PageData.h"

#include "analysis/Roofline.h"
#include "output/Caveats.h"
#include "output/Fields.h"
#include "output/FigureText.h"
#include "output/SliceFacts.h"
#include "output/advice/Wording.h"
#include "output/html/PathData.h"
#include "output/html/TimelineData.h"
#include "output/text/Annotation.h"
#include "output/text/CounterText.h"
#include "output/text/JobTables.h"

#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

constexpr size_t LongestName = 60;

Array textsOf(const std::vector<std::string> &List) {
  Array Texts;
  for (const std::string &Text : List)
    Texts.push_back(printable(Text));
  return Texts;
}

Array factsOf(const Row &ReportRow) {
  Array Facts;
  const auto Add = [&](const std::string &Name, const std::string &Text) {
    if (Text != NoValue)
      Facts.push_back(Array{printable(Name), printable(Text)});
  };
  if (const auto *Main = ReportRow.Sum.mainShape()) {
    const Shape &Launch = Main->first;
    for (const auto &[Name, Text] : launchFactsForReaders(Launch))
      Add(Name, Text);
    if (Launch.Fit)
      Add("theoretical occupancy", shareText(Launch.Fit->Fraction));
  }
  for (const Figure &Which : rowFigures())
    if (Which.has(option::OnPage))
      Add(Which.Title, figureText(Which, ReportRow));
  if (ReportRow.Sum.LastError)
    Add("last failure", errorText(*ReportRow.Sum.LastError, ReportRow.Of.Api));
  if (const std::optional<Spread> &Times = ReportRow.Sum.DeviceSpread
                                               ? ReportRow.Sum.DeviceSpread
                                               : ReportRow.Sum.HostSpread) {
    Add("least for a rank", durationText(Times->MinNs));
    Add("mean for a rank", durationText(Times->MeanNs));
    Add("most, for rank " + std::to_string(Times->SlowestRank),
        durationText(Times->MaxNs));
  }
  Add("launches that gave counters", nonzeroText(ReportRow.Sum.Profiled));
  const CounterSet Counted =
      showsCounters(ReportRow) ? ReportRow.Sum.mainCounters() : CounterSet();
  if (Counted.IsFromProbes)
    Add("counters", sourceText(Counted));
  for (const auto &[Name, Values] : kernelCounters(Counted))
    Add(Name, counterText(Values.mean(), Values.Unit));
  return Facts;
}

Object describeRow(const Row &ReportRow, Grouping By, const PageIndex &Index) {
  const Subject &Of = ReportRow.Of;
  const bool IsOfOperations = By == Grouping::Line || By == Grouping::Name;
  const std::string Name =
      IsOfOperations ? Labels::what(Of)
      : By == Grouping::Range
          ? (Of.InRange ? Of.InRange->path() : "outside any range")
          : Of.streamName() +
                (Of.OnStream ? ", " + Index.Words.process(*Of.OnStream->Owner)
                             : "");
  Object Described{
      {"name", printable(Name)},
      {"short", IsOfOperations ? Index.shortName(Of) : printable(Name)},
      {"kind",
       By == Grouping::Stream ? "stream" : kindName(Of.Kind.value_or(0))},
      {"place", Of.From && By != Grouping::Stream
                    ? Index.placeOf(Of.From->Where)
                    : nullptr},
      {"facts", By == Grouping::Line ? factsOf(ReportRow) : Array()},
      {"histogram", nullptr}};
  if (By == Grouping::Range) {
    Subject Outer;
    Outer.InRange = Of.InRange ? Of.InRange->Parent : nullptr;
    Described["parent"] =
        Outer.InRange ? Index.Parts.rowOf(Outer, By) : std::nullopt;
  }
  using Id = FigureId;
  for (auto &[Key, Figure] : fieldsOf(
           ReportRow, {Id::Calls, Id::Failed, Id::DeviceCalls, Id::DeviceNs,
                       Id::DeviceMeanNs, Id::HostNs, Id::DeviceIsEstimate,
                       Id::HostIsEstimate, Id::Bytes, Id::Bandwidth}))
    Described[Key] = std::move(Figure);
  return Described;
}

Object describeTables(const PageIndex &Index, const Histograms &Spreads) {
  Object Tables;
  for (const Grouping By : PageParts::Groupings) {
    Array Rows;
    for (const Row &ReportRow : Index.Parts.table(By)) {
      Object Described = describeRow(ReportRow, By, Index);
      if (By == Grouping::Line)
        Described["histogram"] = Spreads.describe(Rows.size());
      Rows.push_back(std::move(Described));
    }
    Tables[groupingName(By)] = std::move(Rows);
  }
  return Tables;
}

Array describeJob(const Profile &Run, const PageIndex &Index) {
  constexpr size_t MostRows = 2000;
  std::vector<TableSection> Sections = trafficTables(Run, Index.Words);
  if (Run.Ranks.size() > 1)
    Sections.insert(Sections.begin(), {rankTable(Run, Index.Words),
                                       spreadTable(Index.Lines, Index.Words)});
  Array Tables;
  for (const auto &[Title, Rows] : Sections) {
    Array Cells;
    for (const TableRow &Entry : llvm::ArrayRef(Rows).take_front(MostRows + 1))
      Cells.push_back(Object{
          {"figures", textsOf(Entry.Figures)},
          {"texts",
           textsOf({Entry.Place,
                    Entry.Among ? Entry.Among->fitted(Entry.What, LongestName)
                                : Entry.What})}});
    if (Rows.size() > 1)
      Tables.push_back(Object{{"title", Title},
                              {"more", Rows.size() - Cells.size()},
                              {"rows", std::move(Cells)}});
  }
  return Tables;
}

/// The lines with the most time on one side, each with its main callers.
Array describeRanking(const CallerSplits &Splits, TimeOn Side,
                      const PageIndex &Index) {
  constexpr size_t MostLines = 8;
  std::vector<const Row *> Rows;
  for (const Row &Line : Index.Lines)
    if (Line.Of.Kind != GPUINSTR_KIND_RANGE &&
        (Side == TimeOn::Device ? Line.Sum.DeviceNs : Line.Sum.HostNs) > 0U)
      Rows.push_back(&Line);
  const std::vector<RankedLine> Ranked = Splits.ranked(Rows, Side);
  Array Entries;
  const auto Add = [&](Object Entry, const Cost &Own, unsigned Level) {
    const bool IsDevice = Side == TimeOn::Device;
    Entry["ns"] = IsDevice ? Own.DeviceNs : Own.HostNs;
    Entry["estimated"] = IsDevice ? Own.DeviceIsEstimate : Own.HostIsEstimate;
    Entry["level"] = Level;
    Entries.push_back(std::move(Entry));
  };
  for (const RankedLine &Line : llvm::ArrayRef(Ranked).take_front(MostLines)) {
    const auto &[Whole, Kernels, Callers, SoleCaller] = Line;
    const llvm::StringRef Kind = kindName(Whole.Of.Kind.value_or(0));
    const std::string Short =
        Kernels > 1 ? Labels::gathered(Line) : Index.shortName(Whole.Of);
    Cost Own;
    Own.add(Whole.Sum);
    Add(Object{{"name",
                Kernels > 1 ? Short : printable(Labels::what(Whole.Of))},
               {"short", Short + Index.Words.detour(Line)},
               {"kind", Kind},
               {"rows", Kernels},
               {"place", Index.placeOf(SoleCaller ? *SoleCaller
                                                  : Whole.Of.From->Where)}},
        Own, 0);
    for (const CallerShare &Share : Callers)
      Add(Object{{"name", printable(Labels::caller(Share))},
                 {"short", printable(Labels::caller(Share))},
                 {"kind", Kind},
                 {"rows", 0},
                 {"place", Share.At ? Index.placeOf(*Share.At) : nullptr}},
          Share.Own, Share.Level);
  }
  return Entries;
}

Array describeFlame(const PageIndex &Index) {
  Array Nodes;
  for (const FunctionTree::Node &Own : Index.Parts.Tree.Nodes) {
    const std::string Title =
        Nodes.empty() ? "all GPU time" : Index.Words.node(Own);
    const bool IsLibrarys = Own.Function && !Own.Function->IsUsers;
    Nodes.push_back(Object{
        {"parent", Own.Parent},
        {"ns", Own.Inclusive.DeviceNs},
        {"name", Title},
        {"short", Own.Of ? Index.shortName(*Own.Of) : Title},
        {"kind", Own.Of       ? kindName(Own.Of->Kind.value_or(0))
                 : IsLibrarys ? "library"
                              : "caller"},
        {"place", Own.At && Own.At->Line ? Index.placeOf(*Own.At) : nullptr}});
  }
  return Nodes;
}

Object describeAdvice(const Trace &Events, const PageIndex &Index) {
  WordedVerdict Said = putIntoWords(advise(Events), Events);
  const std::vector<std::string> Shown = caveatsOf(Events.profile(), &Events);
  llvm::erase_if(Said.Notes, [&](const std::string &Note) {
    return llvm::is_contained(Shown, Note);
  });
  Array Findings;
  for (const WordedFinding &Found : Said.Findings)
    Findings.push_back(
        Object{{"rule", Found.rule().Name},
               {"is_fault", Found.rule().IsFault},
               {"summary", printable(Found.Summary)},
               {"evidence", printable(Found.Evidence)},
               {"change", printable(Found.Change)},
               {"line", Index.Parts.rowOf(Found.Of, Grouping::Line)},
               {"saving_ns", Found.SavingNs},
               {"place", Index.placeOf(Found.where())}});
  return Object{{"findings", std::move(Findings)},
                {"notes", textsOf(Said.Notes)}};
}

const char *whyNoText(const SourceText &Content, const PageOptions &Options) {
  if (!Options.HasSource)
    return "This page was made with --no-source";
  static const std::map<SourceState, const char *> Reasons = {
      {SourceState::Unchanged, ""},
      {SourceState::Unverified, "This file was not given probes by "
                                "gpuinstr-cc, so it cannot be checked"},
      {SourceState::Changed, "This file has changed since it was compiled"},
      {SourceState::Unreadable, "This file could not be read"}};
  return Reasons.at(Content.State);
}

Array describeFiles(const Profile &Run, const Annotations &Marked,
                    const PageOptions &Options) {
  Array Files;
  for (const std::string &Source : Marked.files()) {
    const SourceText Content = Options.HasSource
                                   ? readSource(Run, Source, Source, false)
                                   : SourceText();
    Array Marks;
    for (const auto &[Number, At] : Marked.linesIn(Source))
      Marks.push_back(Object{{"line", Number},
                             {"figures", textsOf(Annotations::figuresOf(At))},
                             {"remarks", textsOf(At.Remarks)},
                             {"device_ns", At.Own.DeviceNs.value_or(0)}});
    Files.push_back(Object{{"name", printable(Marked.spellingOf(Source))},
                           {"path", printable(Source)},
                           {"why_no_text", whyNoText(Content, Options)},
                           {"text", Content.Text.empty()
                                        ? Array()
                                        : Array(printableLines(Content.Text))},
                           {"marks", std::move(Marks)}});
  }
  return Files;
}

Array describeRoofline(const Profile &Run, const PageIndex &Index) {
  Array Points;
  for (const RooflinePoint &Point : findRoofline(Run))
    Points.push_back(Object{
        {"short", Index.shortName(Point.Of)},
        {"line", Index.Parts.rowOf(Point.Of, Grouping::Line)},
        {"place", Index.placeOf(Point.Of.From->Where)},
        {"arithmetic", static_cast<int>(Point.Mostly)},
        {"operations", Point.Operations},
        {"bytes", Point.Bytes},
        {"is_from_probes", Point.IsFromProbes},
        {"ns", Point.Ns},
        {"bound", Point.Busiest ? boundText(*Point.Busiest) : ""},
        {"peak_bytes_per_s", Point.PeakBytesPerSecond},
        {"peak_operations_per_s", Array(Point.PeakOperationsPerSecond)}});
  return Points;
}

Array describeUnfinished(const Trace &Events, const PageIndex &Index) {
  Array List;
  for (const UnfinishedLine &Unfinished : Events.unfinishedLines())
    List.push_back(Object{{"short", Index.shortName(Unfinished.Of)},
                          {"launches", Unfinished.Launches},
                          {"oldest_ns", Unfinished.OldestNs},
                          {"place", Index.placeOf(Unfinished.Of.From->Where)}});
  return List;
}

} // namespace

PageIndex::PageIndex(const Profile &Run,
                     const std::vector<std::string> &Sources)
    : Words(Run), Parts(Run) {
  for (size_t I = 0; I < Sources.size(); ++I)
    Files[Sources[I]] = I;
}

Value PageIndex::placeOf(const Location &Where) const {
  const auto File = Where.Line ? Files.find(Where.Source) : Files.end();
  return Object{
      {"label", printable(Words.place(Where))},
      {"line", Where.Line},
      {"file", File == Files.end() ? Value(nullptr) : Value(File->second)}};
}

std::string PageIndex::shortName(const Subject &Of) const {
  return Words.title(Of, LongestName);
}

Value describeRun(const Trace &Events, const PageOptions &Options,
                  std::string &Items) {
  const Profile &Run = Events.profile();
  const Annotations Marked(Run);
  const PageIndex Index(Run, Marked.files());
  Object Advised = describeAdvice(Events, Index);
  Histograms Spreads(Index);
  TimelineData Timeline(Events, Options, Index, Spreads);
  walkTracks(Events, Timeline);
  Array Devices;
  for (const Device &Gpu : Run.Devices)
    Devices.push_back(printable(Gpu.Name));
  const CallerSplits Splits(Run);
  const Process &First = Run.Processes.front();
  return Object{
      {"program", printable(llvm::sys::path::filename(First.Program))},
      {"host", printable(First.Host)},
      {"processes", Run.Processes.size()},
      {"devices", std::move(Devices)},
      {"start_unix_ms", Run.StartUnixNs / 1'000'000},
      {"wall_ns", Run.WallNs},
      {"busy_ns", Run.busyNs()},
      {"peak_bytes", Run.Overall.PeakBytes},
      {"notes", textsOf(caveatsOf(Run, &Events))},
      {"unfinished", describeUnfinished(Events, Index)},
      {"advice", std::move(Advised)},
      {"tables", describeTables(Index, Spreads)},
      {"ranking",
       Object{{"device", describeRanking(Splits, TimeOn::Device, Index)},
              {"host", describeRanking(Splits, TimeOn::Host, Index)}}},
      {"parts", Index.Parts.describe()},
      {"is_opencl", Index.Words.isOpenCL()},
      {"ranks", Run.Ranks.size()},
      {"job", describeJob(Run, Index)},
      {"path", describePath(Events, Options, Index)},
      {"flame", describeFlame(Index)},
      {"roofline", describeRoofline(Run, Index)},
      {"margin_titles", textsOf(Annotations::titles())},
      {"margin_legend", deviceLineLegend(Run)},
      {"files", describeFiles(Run, Marked, Options)},
      {"timeline", Timeline.finish(Items)}};
}

} // namespace gpuinstr
