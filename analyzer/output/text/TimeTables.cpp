#include "output/text/TimeTables.h"

#include "output/FigureText.h"

namespace gpuinstr {
namespace {

using Cells = std::vector<std::string>;

bool isByPlace(Grouping By) {
  return By == Grouping::Line || By == Grouping::Path;
}

/// Whether a row adds up operations of different kinds.
bool mixes(Grouping By) { return !isByPlace(By) && By != Grouping::Name; }

std::string groupingWord(Grouping By, const Labels &Words) {
  return By == Grouping::Stream ? Words.streamWord() : groupingName(By).str();
}

/// Beside a function, plain "calls" would be taken for calls of that function.
const char *callsWord(Grouping By) {
  return isByScope(By) ? "GPU calls" : "calls";
}

TableRow titlesFor(Grouping By, Cells Figures, const Labels &Words) {
  if (By == Grouping::Stream)
    return {std::move(Figures), Words.streamWord(), "device"};
  if (By == Grouping::Function)
    return {std::move(Figures), "file", "function"};
  if (By == Grouping::Device || By == Grouping::File)
    return {std::move(Figures), "", groupingName(By).str()};
  if (isByRange(By))
    return {std::move(Figures), "", "range"};
  return {std::move(Figures), isByPlace(By) ? "line" : "", "what"};
}

TableRow rowFor(Grouping By, const RankedLine &Line, Cells Figures,
                const Labels &Words) {
  const Subject &Of = Line.Whole.Of;
  if (By == Grouping::Stream)
    return {std::move(Figures), Words.stream(Of.OnStream),
            Words.device(Of.OnDevice)};
  if (By == Grouping::Device)
    return {std::move(Figures), "", Words.device(Of.OnDevice)};
  if (By == Grouping::Function)
    return {std::move(Figures), Words.file(*Of.Scope),
            Labels::function(*Of.Scope)};
  if (By == Grouping::File)
    return {std::move(Figures), "", Words.file(*Of.Scope)};
  if (isByRange(By))
    return {std::move(Figures), "",
            Of.InRange ? Of.InRange->path() : "(in no range)"};
  TableRow Result = rowAbout(Of, std::move(Figures), Words);
  if (!isByPlace(By))
    Result.Place.clear();
  if (Line.Kernels > 1) {
    Result.What = Labels::gathered(Line);
    Result.Among = nullptr;
  }
  if (Line.SoleCaller)
    Result.Place = Words.place(*Line.SoleCaller);
  Result.Aside = Words.detour(Line);
  if (By == Grouping::Path && Of.From)
    for (size_t Depth = Of.From->Depth; Depth-- > 0;) {
      const Location &Caller = Of.From->Path[Depth];
      Result.Details.push_back(
          "  from " + Words.place(Caller) +
          (Caller.Line ? " in " + Labels::function(*Caller.InFunction) : ""));
    }
  return Result;
}

/// Adds a row for each caller, with its time, share and calls in the table's
/// first three columns.
void addCallers(const RankedLine &Line, TimeOn Side, uint64_t WholeNs,
                const Labels &Words, std::vector<TableRow> &Rows) {
  for (const CallerShare &Share : Line.Callers) {
    const Cost &Own = Share.Own;
    const bool IsDevice = Side == TimeOn::Device;
    const uint64_t Ns = IsDevice ? Own.DeviceNs : Own.HostNs;
    TableRow New{
        {timeText(Ns, IsDevice ? Own.DeviceIsEstimate : Own.HostIsEstimate),
         percentText(Ns, WholeNs), countText(Own.Calls)},
        Share.At ? Words.place(*Share.At) : "",
        Labels::caller(Share)};
    New.Figures.resize(Rows.front().Figures.size(), NoValue);
    New.PlaceIndent = New.WhatIndent = size_t{2} * Share.Level;
    New.IsDetail = true;
    New.Shown = Tone::Faint;
    Rows.push_back(std::move(New));
  }
}

std::vector<RankedLine> ranked(const Report &Content,
                               const std::vector<const Row *> &Rows,
                               TimeOn Side) {
  if (Content.By == Grouping::Line)
    return CallerSplits(Content.Run).ranked(Rows, Side);
  std::vector<RankedLine> Lines;
  Lines.reserve(Rows.size());
  for (const Row *Own : Rows)
    Lines.push_back({*Own, 1, {}});
  return Lines;
}

Cells deviceCells(const Row &Own, const Report &Content) {
  const Totals &Sum = Own.Sum;
  const bool Mixes = mixes(Content.By);
  const uint64_t WholeNs = Content.Run.Overall.DeviceNs.value_or(0);
  const auto Text = [&](FigureId Id, bool IsShown = true) {
    return IsShown ? figureText(Id, Own) : NoValue;
  };
  const auto Share = [&](Count Ns) {
    return Ns ? percentText(*Ns, WholeNs) : NoValue;
  };
  const auto OfKind = [&](unsigned Kind) {
    return Mixes && Sum.DeviceNsByKind.count(Kind)
               ? timeText(Sum.DeviceNsByKind.at(Kind), Sum.DeviceIsEstimate)
               : NoValue;
  };
  return {Text(FigureId::DeviceNs), Share(Sum.DeviceNs),
          // A function also makes calls that have no device work.
          Text(isByScope(Content.By) ? FigureId::DeviceCalls : FigureId::Calls,
               Sum.DeviceNs.has_value()),
          Text(FigureId::InclusiveDeviceNs), Share(Sum.InclusiveDeviceNs),
          Text(FigureId::Timed, Sum.IsSampled && Sum.DeviceNs),
          errorBarText(Sum), Text(FigureId::Untimed, Sum.Untimed != 0),
          Text(FigureId::DeviceMeanNs, !Mixes),
          Text(FigureId::DeviceFirstNs, Content.ShowsSpread),
          Text(FigureId::DeviceMedianNs, Content.ShowsSpread),
          Text(FigureId::DeviceP95Ns, Content.ShowsSpread),
          Text(FigureId::QueuedMeanNs, !Mixes), OfKind(GPUINSTR_KIND_KERNEL),
          OfKind(GPUINSTR_KIND_COPY), Text(FigureId::Bytes, !Mixes),
          Text(FigureId::Bandwidth, !isByScope(Content.By)),
          Text(FigureId::LinkShare, !isByScope(Content.By))};
}

Cells hostCells(const Row &Own, const Report &Content, uint64_t AllWallNs) {
  const Totals &Sum = Own.Sum;
  const bool Mixes = mixes(Content.By);
  const auto Text = [&](FigureId Id, bool IsShown = true) {
    return IsShown ? figureText(Id, Own) : NoValue;
  };
  // The host time of a call captured into a graph belongs to the capture, so
  // show the number of captures rather than of replays.
  return {Text(FigureId::HostNs),
          percentText(Sum.HostNs.value_or(0), AllWallNs),
          Text(Sum.Captured && !Mixes ? FigureId::Captured : FigureId::Calls),
          Text(FigureId::Untimed, !Sum.DeviceNs && Sum.Untimed),
          Text(FigureId::HostMeanNs, !Mixes),
          Text(FigureId::HostFirstNs, Content.ShowsSpread),
          Text(FigureId::HostMedianNs, Content.ShowsSpread),
          Text(FigureId::HostP95Ns, Content.ShowsSpread),
          Text(FigureId::Bytes, !Mixes && !Sum.Captured),
          Text(FigureId::Buffer, !Mixes)};
}

} // namespace

TableSection deviceTimeTable(const Report &Content, const Labels &Words) {
  std::vector<const Row *> Timed;
  for (const Row &Own : Content.Rows)
    if (Own.Sum.DeviceNs || Own.Sum.InclusiveDeviceNs)
      Timed.push_back(&Own);
  TableSection Table{
      "GPU time by " + groupingWord(Content.By, Words),
      {titlesFor(Content.By,
                 {"time", "share", callsWord(Content.By), "with callees",
                  "share", "samples", "error", "untimed", "mean", "first",
                  "median", "95%", "queued", "kernels", "copies", "bytes",
                  "GB/s", "of link"},
                 Words)}};
  Table.Rows[0].Expendable = {"of link", "queued", "kernels", "copies",
                              "bytes",   "GB/s",   "mean"};
  if (isByScope(Content.By))
    Table.Rows[0].Expendable.emplace_back(callsWord(Content.By));
  for (const RankedLine &Line : ranked(Content, Timed, TimeOn::Device)) {
    Table.Rows.push_back(
        rowFor(Content.By, Line, deviceCells(Line.Whole, Content), Words));
    addCallers(Line, TimeOn::Device, Content.Run.Overall.DeviceNs.value_or(0),
               Words, Table.Rows);
  }
  return Table;
}

TableSection hostTimeTable(const Report &Content, const Labels &Words) {
  const Profile &Run = Content.Run;
  const bool ByRange = isByRange(Content.By);
  std::vector<const Row *> Sorted;
  for (const Row &Own : Content.Rows)
    if (Own.Of.Kind == GPUINSTR_KIND_RANGE
            ? ByRange
            : !ByRange && (Own.Sum.Calls || Own.Sum.Captured) &&
                  (Own.Sum.HostNs || !Own.Sum.DeviceNs))
      Sorted.push_back(&Own);
  llvm::stable_sort(Sorted, [](const Row *A, const Row *B) {
    return A->Sum.HostNs > B->Sum.HostNs;
  });
  TableSection Table{
      ByRange ? "Host time by range"
              : (Run.Overall.MpiNs ? "Host time in GPU and MPI calls, by "
                                   : "Host time in GPU calls, by ") +
                    groupingWord(Content.By, Words),
      {titlesFor(Content.By,
                 {"time", "of wall", callsWord(Content.By), "untimed", "mean",
                  "first", "median", "95%", "bytes", "buffer"},
                 Words)}};
  Table.Rows[0].Expendable = {"bytes", "mean"};
  const uint64_t AllWallNs = Run.WallNs * std::max<size_t>(Run.Ranks.size(), 1);
  for (const RankedLine &Line : ranked(Content, Sorted, TimeOn::Host)) {
    Cells Figures = hostCells(Line.Whole, Content, AllWallNs);
    Table.Rows.push_back(rowFor(Content.By, Line, std::move(Figures), Words));
    addCallers(Line, TimeOn::Host, AllWallNs, Words, Table.Rows);
  }
  return Table;
}

void printTree(const Report &Content, const Labels &Words,
               llvm::raw_ostream &Out) {
  const FunctionTree Tree = buildTree(Content.Run, *Content.Tree);
  const Cost &All = Tree.Nodes.front().Inclusive;
  const auto IsShown = [&](const FunctionTree::Node &Own) {
    return !Content.Top || Own.Inclusive.DeviceNs > All.DeviceNs / 200 ||
           Own.Inclusive.HostNs > All.HostNs / 20;
  };
  const auto ForEachRow = [&](RowVisitor Visit) {
    for (const FunctionTree::Node &Own :
         llvm::make_filter_range(llvm::drop_begin(Tree.Nodes), IsShown)) {
      const auto &[Calls, DeviceNs, HostNs, IsDeviceEstimate, IsHostEstimate] =
          Own.Inclusive;
      TableRow New{{timeText(unlessZero(DeviceNs), IsDeviceEstimate),
                    DeviceNs ? percentText(DeviceNs, All.DeviceNs) : NoValue,
                    timeText(unlessZero(HostNs), IsHostEstimate),
                    countText(Calls)},
                   Own.At ? Words.place(*Own.At) : "",
                   Words.node(Own),
                   Own.Of ? Words.titlesLike(*Own.Of) : nullptr};
      New.WhatIndent = size_t{2} * (Own.Depth - 1);
      Visit(New);
    }
  };
  const TableRow Titles{
      {"GPU time", "share", "host time", "GPU calls"}, "line", "what"};
  TableLayout Layout(Titles);
  ForEachRow([&](const TableRow &Own) { Layout.measure(Own); });
  Out << (Content.Tree == TreeOrder::TopDown
              ? "\nFunctions, each followed by what it calls, and at which "
                "line\n"
              : "\nOperations, each followed by what calls it, and at which "
                "line\n");
  Layout.print(Out, ForEachRow);
  if (const size_t Left =
          llvm::count_if(llvm::drop_begin(Tree.Nodes), std::not_fn(IsShown)))
    Out << "  ... and " << countText(Left)
        << " more that cost little; --top 0 shows all\n";
}

} // namespace gpuinstr
