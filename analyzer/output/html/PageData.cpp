#include "output/html/PageData.h"

#include "analysis/Roofline.h"
#include "output/Caveats.h"
#include "output/Fields.h"
#include "output/FigureText.h"
#include "output/SliceFacts.h"
#include "output/advice/Wording.h"
#include "output/html/TimelineData.h"
#include "output/text/Annotation.h"
#include "output/text/CounterText.h"
#include "output/text/JobTables.h"
#include "symbols/Names.h"

#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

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
    for (const auto &[Name, Text] : launchFacts(Launch))
      Add(Name, Text);
    if (Launch.Fit)
      Add("theoretical occupancy", shareText(Launch.Fit->Fraction));
  }
  for (const Figure &Which : rowFigures())
    if (Which.has(option::OnPage))
      Add(Which.Title, figureText(Which, ReportRow));
  if (ReportRow.Sum.LastError)
    Add("last failure", errorText(ReportRow.Of, *ReportRow.Sum.LastError));
  if (const std::optional<Spread> &Times = ReportRow.Sum.DeviceSpread
                                               ? ReportRow.Sum.DeviceSpread
                                               : ReportRow.Sum.HostSpread) {
    Add("least for a rank", durationText(Times->MinNs));
    Add("mean for a rank", durationText(Times->MeanNs));
    Add("most, for rank " + std::to_string(Times->SlowestRank),
        durationText(Times->MaxNs));
  }
  Add("launches that gave counters", nonzeroText(ReportRow.Sum.Profiled));
  if (showsCounters(ReportRow))
    for (const auto &[Name, Values] : kernelCounters(ReportRow.Sum.Counted))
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
      {"short", shortName(IsOfOperations ? Of : Subject(), Name)},
      {"kind",
       By == Grouping::Stream ? "stream" : kindName(Of.Kind.value_or(0))},
      {"place", Of.From && By != Grouping::Stream
                    ? Index.placeOf(Of.From->Where)
                    : nullptr},
      {"facts", By == Grouping::Line ? factsOf(ReportRow) : Array()},
      {"histogram", nullptr}};
  using Id = FigureId;
  for (auto &[Key, Figure] : fieldsOf(
           ReportRow, {Id::Calls, Id::Failed, Id::DeviceCalls, Id::DeviceNs,
                       Id::DeviceMeanNs, Id::HostNs, Id::DeviceIsEstimate,
                       Id::HostIsEstimate, Id::Bytes, Id::Bandwidth}))
    Described[Key] = std::move(Figure);
  return Described;
}

Object describeTables(const Profile &Run, const PageIndex &Index,
                      const Histograms &Spreads) {
  Object Tables;
  for (const Grouping By :
       {Grouping::Line, Grouping::Name, Grouping::Range, Grouping::Stream}) {
    Array Rows;
    for (const Row &ReportRow :
         By == Grouping::Line ? Index.Lines : groupRows(Run, By)) {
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
           textsOf({Entry.Place, Entry.IsFunction ? withoutSignature(Entry.What)
                                                  : Entry.What})}});
    if (Rows.size() > 1)
      Tables.push_back(Object{{"title", Title},
                              {"more", Rows.size() - Cells.size()},
                              {"rows", std::move(Cells)}});
  }
  return Tables;
}

Array describeFlame(const Profile &Run, const PageIndex &Index) {
  const CallTree Tree = deviceTimeTree(Run);
  const std::vector<double> Sums = Tree.inclusive(deviceNsOf);
  Array Nodes;
  for (const CallTree::Node &TreeNode : Tree.nodes()) {
    const bool IsCaller = TreeNode.Rows.empty();
    const std::string Name =
        Nodes.empty() ? "all GPU time" : Index.Words.node(TreeNode);
    Nodes.push_back(Object{
        {"parent", TreeNode.Parent},
        {"ns", Sums[Nodes.size()]},
        {"name", printable(Name)},
        {"short",
         shortName(IsCaller ? Subject() : TreeNode.Rows.front()->Of, Name)},
        {"kind", IsCaller
                     ? "caller"
                     : kindName(TreeNode.Rows.front()->Of.Kind.value_or(0))},
        {"place", TreeNode.At.Line ? Index.placeOf(TreeNode.At) : nullptr}});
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
    Findings.push_back(Object{{"rule", Found.rule().Name},
                              {"is_fault", Found.rule().IsFault},
                              {"summary", printable(Found.Summary)},
                              {"evidence", printable(Found.Evidence)},
                              {"change", printable(Found.Change)},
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
      {SourceState::Unverified,
       "This file was compiled without probes, so it cannot be checked"},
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
    Points.push_back(
        Object{{"short", shortName(Point.Of, Point.Of.Name)},
               {"place", Index.placeOf(Point.Of.From->Where)},
               {"is_double", Point.IsDouble},
               {"operations", Point.Operations},
               {"bytes", Point.Bytes},
               {"ns", Point.Ns},
               {"bound", Point.Busiest ? boundText(*Point.Busiest) : ""},
               {"peak_bytes_per_s", Point.PeakBytesPerSecond},
               {"peak_operations_per_s", Point.PeakOperationsPerSecond}});
  return Points;
}

Array describeUnfinished(const Trace &Events, const PageIndex &Index) {
  Array List;
  for (const UnfinishedLine &Unfinished : Events.unfinishedLines())
    List.push_back(
        Object{{"short", shortName(Unfinished.Of, Labels::what(Unfinished.Of))},
               {"launches", Unfinished.Launches},
               {"oldest_ns", Unfinished.OldestNs},
               {"place", Index.placeOf(Unfinished.Of.From->Where)}});
  return List;
}

} // namespace

PageIndex::PageIndex(const Profile &Run,
                     const std::vector<std::string> &Sources)
    : Words(Run), Lines(groupRows(Run, Grouping::Line)) {
  for (size_t I = 0; I < Sources.size(); ++I)
    Files[Sources[I]] = I;
  for (size_t I = 0; I < Lines.size(); ++I)
    if (Lines[I].Of.From)
      LinesByKey[groupOf(Lines[I].Of, Grouping::Line)] = I;
}

Value PageIndex::placeOf(const Location &Where) const {
  const auto File = Where.Line ? Files.find(Where.Source) : Files.end();
  return Object{
      {"label", printable(Words.place(Where))},
      {"line", Where.Line},
      {"file", File == Files.end() ? Value(nullptr) : Value(File->second)}};
}

std::optional<size_t> PageIndex::lineOf(const Subject &Of) const {
  const auto Known =
      Of.From ? LinesByKey.find(groupOf(Of, Grouping::Line)) : LinesByKey.end();
  return Known == LinesByKey.end() ? std::nullopt
                                   : std::optional(Known->second);
}

std::string shortName(const Subject &Of, const std::string &Name) {
  constexpr size_t Longest = 60;
  const std::string Safe = printable(Name);
  return printable(Of.Kind == GPUINSTR_KIND_KERNEL
                       ? shortened(withoutSignature(Safe), Longest)
                       : truncated(Safe, Longest));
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
      {"tables", describeTables(Run, Index, Spreads)},
      {"ranks", Run.Ranks.size()},
      {"job", describeJob(Run, Index)},
      {"flame", describeFlame(Run, Index)},
      {"roofline", describeRoofline(Run, Index)},
      {"margin_titles", textsOf(Annotations::titles())},
      {"margin_legend", DeviceLineLegend},
      {"files", describeFiles(Run, Marked, Options)},
      {"timeline", Timeline.finish(Items)}};
}

} // namespace gpuinstr
