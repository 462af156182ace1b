#include "html/PageData.h"

#include "advice/Advice.h"
#include "html/TimelineData.h"
#include "model/Names.h"
#include "views/Annotation.h"
#include "views/CounterText.h"
#include "views/JobTables.h"
#include "views/SliceFacts.h"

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

Array factsOf(const Row &Next) {
  Array Facts;
  const auto Add = [&](const std::string &Name, const std::string &Text) {
    if (Text != NoValue)
      Facts.push_back(Array{printable(Name), printable(Text)});
  };
  if (const Shape *Launch = Next.Sum.commonestShape()) {
    for (const auto &[Name, Text] : launchFacts(*Launch))
      Add(Name, Text);
    if (Launch->Fit)
      Add("theoretical occupancy", shareText(Launch->Fit->Fraction));
  }
  Add("of the link's bandwidth", shareText(Next.linkShare()));
  if (Next.Sum.Memory)
    Add("held at the peak", bytesText(Next.Sum.Memory->BytesAtPeak));
  if (Next.Sum.LastError)
    Add("last failure", errorText(Next.Of, *Next.Sum.LastError));
  if (*bufferName(Next.Sum))
    Add("buffer", bufferName(Next.Sum));
  if (const std::optional<Spread> &Times =
          Next.Sum.DeviceSpread ? Next.Sum.DeviceSpread : Next.Sum.HostSpread) {
    Add("least for a rank", durationText(Times->MinNs));
    Add("mean for a rank", durationText(Times->MeanNs));
    Add("most, for rank " + std::to_string(Times->SlowestRank),
        durationText(Times->MaxNs));
  }
  Add("launches that gave counters", nonzeroText(Next.Sum.Profiled));
  if (showsCounters(Next))
    for (const auto &[Name, Values] : kernelCounters(Next.Sum.Counted))
      Add(Name, counterText(Values.mean(), Values.Unit));
  return Facts;
}

Object describeRow(const Row &Next, Grouping By, const PageIndex &Index) {
  const Subject &Of = Next.Of;
  const Totals &Sum = Next.Sum;
  const bool IsOfOperations = By == Grouping::Line || By == Grouping::Name;
  const std::string Name =
      IsOfOperations ? Labels::what(Of)
      : By == Grouping::Range
          ? (Of.InRange ? Of.InRange->path() : "outside any range")
          : Of.streamName() +
                (Of.OnStream ? ", " + Index.Words.process(*Of.OnStream->Owner)
                             : "");
  return Object{{"name", printable(Name)},
                {"short", shortName(IsOfOperations ? Of : Subject(), Name)},
                {"kind", By == Grouping::Stream
                             ? "stream"
                             : kindName(Of.Kind.value_or(0))},
                {"place", Of.From && By != Grouping::Stream
                              ? Index.placeOf(Of.From->Where)
                              : nullptr},
                {"calls", Sum.Calls},
                {"failed", Sum.Failed},
                {"timed", Sum.Timed + Sum.Inferred},
                {"device_ns", Sum.Device.Sum},
                {"host_ns", Sum.Host.Sum},
                {"device_estimated", Sum.DeviceIsEstimate},
                {"host_estimated", Sum.HostIsEstimate},
                {"bytes", Sum.Bytes},
                {"gb_per_s", Sum.bandwidth()},
                {"facts", By == Grouping::Line ? factsOf(Next) : Array()},
                {"histogram", nullptr}};
}

Object describeTables(const Profile &Run, const PageIndex &Index,
                      const Histograms &Spreads) {
  Object Tables;
  for (const Grouping By :
       {Grouping::Line, Grouping::Name, Grouping::Range, Grouping::Stream}) {
    Array Rows;
    for (const Row &Next :
         By == Grouping::Line ? Index.Lines : groupRows(Run, By)) {
      Object Described = describeRow(Next, By, Index);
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
  std::vector<Section> Sections = trafficTables(Run, Index.Words);
  if (Run.Ranks.size() > 1)
    Sections.insert(Sections.begin(), {rankTable(Run, Index.Words),
                                       spreadTable(Index.Lines, Index.Words)});
  Array Tables;
  for (const auto &[Title, Rows] : Sections) {
    Array Cells;
    for (const TableRow &Next : llvm::ArrayRef(Rows).take_front(MostRows + 1))
      Cells.push_back(Object{
          {"figures", textsOf(Next.Figures)},
          {"texts",
           textsOf({Next.Place, Next.IsFunction ? withoutSignature(Next.What)
                                                : Next.What})}});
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
  for (const CallTree::Node &Next : Tree.nodes()) {
    const bool IsCaller = Next.Rows.empty();
    const std::string Name =
        Nodes.empty() ? "all GPU time" : Index.Words.node(Next);
    Nodes.push_back(Object{
        {"parent", Next.Parent},
        {"ns", Sums[Nodes.size()]},
        {"name", printable(Name)},
        {"short",
         shortName(IsCaller ? Subject() : Next.Rows.front()->Of, Name)},
        {"kind", IsCaller ? "caller"
                          : kindName(Next.Rows.front()->Of.Kind.value_or(0))},
        {"place", Next.At.Line ? Index.placeOf(Next.At) : nullptr}});
  }
  return Nodes;
}

Object describeAdvice(Profile &Run, const PageIndex &Index) {
  Verdict Said = advise(Run);
  const std::vector<std::string> Shown = caveatsOf(Run);
  llvm::erase_if(Said.Notes, [&](const std::string &Note) {
    return llvm::is_contained(Shown, Note);
  });
  Array Findings;
  for (const Advice &Next : Said.Findings)
    Findings.push_back(Object{{"rule", Next.By->Name},
                              {"is_fault", Next.By->IsFault},
                              {"summary", printable(Next.Summary)},
                              {"evidence", printable(Next.Evidence)},
                              {"change", printable(Next.Change)},
                              {"saving_ns", Next.SavingNs},
                              {"place", Index.placeOf(Next.where())}});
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
                             {"device_ns", At.Own.Device.Sum.value_or(0)}});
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

Array describeUnfinished(const Profile &Run, const PageIndex &Index) {
  Array List;
  for (const Suspect &Next : Run.Suspects)
    List.push_back(Object{{"short", shortName(Next.Of, Labels::what(Next.Of))},
                          {"launches", Next.Launches},
                          {"oldest_ns", Next.OldestNs},
                          {"place", Index.placeOf(Next.Of.From->Where)}});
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
                       : withoutEnd(Safe, Longest));
}

Value describeRun(Profile &Run, const PageOptions &Options,
                  std::string &Events) {
  const Annotations Marked(Run);
  const PageIndex Index(Run, Marked.files());
  Object Advised = describeAdvice(Run, Index);
  Histograms Spreads(Run, Index);
  TimelineData Timeline(Run, Options, Index, Spreads);
  walkTracks(Run, Timeline);
  Array Devices;
  for (const Device &Next : Run.Devices)
    Devices.push_back(printable(Next.Name));
  const Process &First = Run.Processes.front();
  return Object{
      {"program", printable(llvm::sys::path::filename(First.Program))},
      {"host", printable(First.Host)},
      {"processes", Run.Processes.size()},
      {"devices", std::move(Devices)},
      {"start_unix_ms", Run.startUnixNs() / 1'000'000},
      {"wall_ns", Run.wallNs()},
      {"busy_ns", Run.busyNs()},
      {"peak_bytes",
       Run.Overall.Memory ? Count(Run.Overall.Memory->BytesAtPeak) : Count()},
      {"notes", textsOf(caveatsOf(Run))},
      {"unfinished", describeUnfinished(Run, Index)},
      {"advice", std::move(Advised)},
      {"tables", describeTables(Run, Index, Spreads)},
      {"ranks", Run.Ranks.size()},
      {"job", describeJob(Run, Index)},
      {"flame", describeFlame(Run, Index)},
      {"roofline", describeRoofline(Index)},
      {"margin_titles", textsOf(Annotations::titles())},
      {"margin_legend", DeviceLineLegend},
      {"files", describeFiles(Run, Marked, Options)},
      {"timeline", Timeline.finish(Events)}};
}

} // namespace gpuinstr
