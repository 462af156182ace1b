#include "output/Caveats.h"
#include "output/FigureText.h"
#include "output/Report.h"
#include "output/Text.h"
#include "output/text/CounterText.h"
#include "output/text/JobTables.h"
#include "output/text/LaunchTables.h"
#include "output/text/MemoryTables.h"
#include "output/text/Table.h"
#include "support/RunFolder.h"
#include "symbols/Names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

constexpr size_t MostDevicesListed = 8;

class TextReport {
public:
  TextReport(const Report &Content, llvm::raw_ostream &Out)
      : Content(Content), Run(Content.Run), Words(Run), Out(Out) {}

  void print() {
    if (Run.Rows.empty() && caveatsOf(Run, nullptr).empty()) {
      Out << printable(
                 llvm::sys::path::filename(Run.Processes.front().Program).str())
          << " gave no GPU any work.\n";
      return;
    }
    printHeading();
    printGaps();
    printSummary();
    printUnfinished();
    if (Content.ListsCalls)
      printCalls(*Content.Events, Words, Out);
    if (Content.ListsWork) {
      printDeviceWork(*Content.Events, Words, Out);
    } else if (!Content.ListsCalls && Content.By == Grouping::Rank) {
      printSection(rankTable(Run, Words));
      printTraffic();
    } else if (!Content.ListsCalls) {
      printDeviceTime();
      printLaunches();
      printResources();
      printCounters(Content, Words, Out);
      printHostTime();
      if (Run.Ranks.size() > 1)
        printSection(spreadTable(Content.Rows, Words));
      if (Content.By == Grouping::Line || Content.By == Grouping::Device)
        printTraffic();
      printMemory();
    }
    printFailures();
    const std::vector<std::string> Notes = notesOf(Run, Content.Events);
    if (!Notes.empty())
      Out << '\n';
    for (const std::string &Note : Notes)
      printWrapped(Out, "Note: ", Note + ".");
  }

private:
  bool isByPlace() const {
    return Content.By == Grouping::Line || Content.By == Grouping::Path;
  }

  void printHeading() {
    const Process &First = Run.Processes.front();
    std::string Text = llvm::sys::path::filename(First.Program).str() + ", ";
    std::set<std::string> Hosts;
    for (const Process &Proc : Run.Processes)
      Hosts.insert(Proc.Host);
    if (Run.Ranks.size() > 1)
      Text += countOf(Run.Ranks.size(), "rank", "ranks") + " on " +
              (Hosts.size() == 1 ? First.Host
                                 : countOf(Hosts.size(), "host", "hosts"));
    else if (Run.Processes.size() > 1)
      Text += countOf(Run.Processes.size(), "process", "processes");
    else
      Text += (First.Rank ? "rank " + std::to_string(*First.Rank) + ", process "
                          : "process ") +
              std::to_string(First.Pid) + " on " + First.Host;
    if (Run.Devices.size() == 1)
      Text += ", " + Run.Devices.front().Name;
    // Show the start time, so that an old run is not mistaken for the latest.
    const std::string Stamp = utcStamp(Run.StartUnixNs / 1'000'000'000);
    Text += ", " + Stamp.substr(0, 4) + "-" + Stamp.substr(4, 2) + "-" +
            Stamp.substr(6, 2) + " " + Stamp.substr(9, 2) + ":" +
            Stamp.substr(11, 2) + ":" + Stamp.substr(13) + " UTC";
    printWrapped(Out, "", Text);
    Out << '\n';
  }

  void printGaps() {
    const std::vector<Gap> Gaps = gapsOf(Run);
    for (const Gap &Missing : Gaps)
      printWrapped(Out, "Incomplete: ", Missing.Text + ".");
    if (!Gaps.empty())
      Out << '\n';
  }

  void printFigure(llvm::StringRef Title, Count Ns, const std::string &Remark,
                   bool IsEstimate = false) {
    std::string Lead;
    llvm::raw_string_ostream(Lead)
        << llvm::left_justify(Title, 10)
        << llvm::right_justify(timeText(Ns, IsEstimate), 9);
    if (Remark.empty())
      Out << Lead << '\n';
    else
      printWrapped(Out, Lead + "  ", Remark);
  }

  void printSummary() {
    const uint64_t Wall = Run.WallNs;
    const Count Busy = Run.busyNs();
    const auto BusyRemark = [&](const Device &On) {
      return (On.BusyIsEstimate ? "at most; " : "") +
             percentText(On.BusyNs, Wall) + " of wall time";
    };
    printFigure("Wall time", Wall, "");
    if (Run.Overall.DeviceIsEstimate)
      printFigure("GPU time", Run.Overall.DeviceNs,
                  "estimated from " +
                      countOf(Run.Overall.Timed, "sample", "samples"),
                  true);
    else if (!Busy || Run.Devices.empty())
      printFigure("GPU busy", Busy, Busy ? "" : "no device work was timed");
    else if (const size_t Many = Run.Devices.size(); Many > MostDevicesListed)
      printFigure("GPU busy", *Busy / Many,
                  percentText(*Busy / Many, Wall) +
                      " of wall time, as the mean of " + countText(Many) +
                      " devices");
    else
      for (const Device &On : Run.Devices)
        printFigure("GPU busy", On.BusyNs,
                    BusyRemark(On) + (Run.Devices.size() > 1
                                          ? " on " + Words.device(&On)
                                          : ""));
    if (Run.Overall.DeviceNs)
      printKinds();
    if (const Count Ns = Run.Overall.MpiNs)
      printFigure("In MPI", *Ns / ranks(),
                  percentText(*Ns / ranks(), Wall) + " of wall time" +
                      (ranks() > 1 ? ", as the mean of the ranks" : ""));
  }

  uint64_t ranks() const { return std::max<size_t>(Run.Ranks.size(), 1); }

  void printKinds() {
    printKind(GPUINSTR_KIND_KERNEL, "kernels", "launch", "launches");
    printKind(GPUINSTR_KIND_COPY, "copies", "copy", "copies");
    if (Run.Overall.DeviceNsByKind.count(GPUINSTR_KIND_MEMSET))
      printKind(GPUINSTR_KIND_MEMSET, "memsets", "memset", "memsets");
    if (Run.Overall.DeviceNsByKind.count(GPUINSTR_KIND_GRAPH))
      printKind(GPUINSTR_KIND_GRAPH, "replays", "replay of a command buffer",
                "replays of command buffers");
  }

  void printKind(unsigned Kind, const std::string &Title, llvm::StringRef One,
                 llvm::StringRef Many) {
    Totals Sum;
    for (const Row &ReportRow : Run.Rows)
      if (ReportRow.Of.Kind == Kind)
        Sum.add(ReportRow.Sum);
    const uint64_t Ns = Sum.DeviceNs.value_or(0);
    std::string Remark = percentText(Ns, Run.Overall.DeviceNs.value_or(0)) +
                         " of GPU time, in " +
                         countOf(Sum.deviceCalls(), One, Many);
    if (Sum.Profiled)
      Remark += "; " + countText(Sum.Profiled) + " more gave counters instead";
    if (Sum.bandwidth())
      Remark += ": " +
                bytesText(Sum.DeviceIsEstimate ? Sum.Bytes : Sum.TimedBytes) +
                " at " + numberText(Sum.bandwidth()) + " GB/s";
    printFigure("  " + Title, Ns, Remark, Sum.DeviceIsEstimate);
  }

  TableRow titles(std::vector<std::string> Figures) const {
    if (Content.By == Grouping::Stream)
      return {std::move(Figures), "stream", "device"};
    if (Content.By == Grouping::Device)
      return {std::move(Figures), "", "device"};
    if (isByRange(Content.By))
      return {std::move(Figures), "", "range"};
    return {std::move(Figures), isByPlace() ? "line" : "", "what"};
  }

  TableRow rowOf(const Subject &Of, std::vector<std::string> Figures) const {
    if (Content.By == Grouping::Stream)
      return {std::move(Figures), Words.stream(Of.OnStream),
              Words.device(Of.OnDevice)};
    if (Content.By == Grouping::Device)
      return {std::move(Figures), "", Words.device(Of.OnDevice)};
    if (isByRange(Content.By))
      return {std::move(Figures), "",
              Of.InRange ? Of.InRange->path() : "(in no range)"};
    return {std::move(Figures), isByPlace() ? Words.place(Of) : "",
            Labels::what(Of), Of.Kind == GPUINSTR_KIND_KERNEL};
  }

  /// Adds the callers of the row's line as detail lines, nearest first.
  void addCallers(const Subject &Of, TableRow &Into) const {
    constexpr size_t LongestFunction = 32;
    if (Content.By != Grouping::Path || !Of.From)
      return;
    bool Reached = false;
    for (const Location &Caller : llvm::reverse(Of.From->Path)) {
      if (Reached)
        Into.Details.push_back(
            "  from " + Words.place(Caller) +
            (Caller.Line ? " in " + shortened(Caller.Function, LongestFunction)
                         : ""));
      Reached |= Caller.Line == Of.From->Where.Line &&
                 Caller.Source == Of.From->Where.Source;
    }
  }

  /// The first row holds the titles.
  void printSection(const llvm::Twine &Title, std::vector<TableRow> Rows,
                    size_t Top) {
    const size_t Count = Rows.size() - 1;
    if (Count == 0)
      return;
    const size_t Shown = Top ? std::min(Count, Top) : Count;
    Rows.resize(Shown + 1);
    Out << '\n' << Title << '\n';
    printTable(Out, Rows);
    if (Shown < Count)
      Out << "  ... and " << countText(Count - Shown)
          << " more; --top 0 shows all\n";
  }

  void printSection(TableSection Table) {
    printSection(Table.Title, std::move(Table.Rows), Content.Top);
  }

  void printTraffic() {
    for (TableSection &Table : trafficTables(Run, Words))
      printSection(std::move(Table));
  }

  void printDeviceTime() {
    const bool Mixes = !isByPlace() && Content.By != Grouping::Name;
    std::vector<TableRow> Rows = {
        titles({"time", "share", "calls", "samples", "untimed", "mean",
                "queued", "kernels", "copies", "bytes", "GB/s", "of link"})};
    for (const Row &ReportRow : Content.Rows) {
      const auto &[Of, Sum] = ReportRow;
      if (!Sum.DeviceNs)
        continue;
      const auto Text = [&](FigureId Id, bool IsShown = true) {
        return IsShown ? figureText(Id, ReportRow) : NoValue;
      };
      const auto OfKind = [&](unsigned Kind) {
        const auto &ByKind = ReportRow.Sum.DeviceNsByKind;
        return Mixes && ByKind.count(Kind)
                   ? timeText(ByKind.at(Kind), ReportRow.Sum.DeviceIsEstimate)
                   : NoValue;
      };
      Rows.push_back(rowOf(
          Of,
          {Text(FigureId::DeviceNs),
           percentText(*Sum.DeviceNs, Run.Overall.DeviceNs.value_or(0)),
           Text(FigureId::Calls), Text(FigureId::Timed, Sum.DeviceIsEstimate),
           Text(FigureId::Untimed, Sum.Untimed != 0),
           Text(FigureId::DeviceMeanNs, !Mixes),
           Text(FigureId::QueuedMeanNs, !Mixes), OfKind(GPUINSTR_KIND_KERNEL),
           OfKind(GPUINSTR_KIND_COPY), Text(FigureId::Bytes, !Mixes),
           Text(FigureId::Bandwidth), Text(FigureId::LinkShare)}));
      addCallers(Of, Rows.back());
    }
    printSection("GPU time by " + groupingName(Content.By), std::move(Rows),
                 Content.Top);
  }

  void printLaunches() {
    if (Content.By != Grouping::Line && Content.By != Grouping::Name)
      return;
    const auto Columns =
        llvm::make_filter_range(rowFigures(), [](const Figure &Which) {
          return Which.has(option::InLaunchTable);
        });
    std::vector<TableRow> Rows = {titles({})};
    for (const Figure &Which : Columns)
      Rows[0].Figures.emplace_back(Which.Title);
    llvm::append_range(Rows[0].Figures,
                       std::array{"shapes", "grid", "block", "regs", "shared"});
    for (const Row &Kernel : Content.Rows) {
      const auto &[Of, Sum] = Kernel;
      if (Sum.Launches.empty())
        continue;
      std::vector<std::string> Figures;
      for (const Figure &Which : Columns)
        Figures.push_back(Sum.Timed > 1 ? figureText(Which, Kernel) : NoValue);
      Figures.push_back(Sum.Launches.size() == 1 ? NoValue
                        : Sum.Launches.count({})
                            ? "many"
                            : countText(Sum.Launches.size()));
      llvm::append_range(Figures, shapeFigures(Sum.mainShape()->first));
      Rows.push_back(rowOf(Of, std::move(Figures)));
    }
    const bool Varies = llvm::any_of(
        Content.Rows, [](const Row &R) { return R.Sum.Launches.size() > 1; });
    printSection(
        Varies ? "Kernel launches, each with the shape that took most time"
               : "Kernel launches",
        std::move(Rows), Content.Top);
  }

  void printResources() {
    if (Content.By != Grouping::Line && Content.By != Grouping::Name)
      return;
    std::vector<TableRow> Rows = {
        titles({"occupancy", "limited by", "waves", "local"})};
    for (const auto &[Of, Sum] : Content.Rows) {
      const Shape *Launch =
          Sum.Launches.empty() ? nullptr : &Sum.mainShape()->first;
      if (Launch && (Launch->Fit || Launch->LocalBytesPerThread > 0U))
        Rows.push_back(rowOf(Of, resourceFigures(*Launch)));
    }
    printSection(
        "Theoretical occupancy, and each thread's local or private memory",
        std::move(Rows), Content.Top);
  }

  void printHostTime() {
    std::vector<const Row *> Sorted;
    for (const Row &ReportRow : Content.Rows)
      if (ReportRow.Of.Kind == GPUINSTR_KIND_RANGE
              ? isByRange(Content.By)
              : !isByRange(Content.By) &&
                    (ReportRow.Sum.Calls || ReportRow.Sum.Captured) &&
                    (ReportRow.Sum.HostNs || !ReportRow.Sum.DeviceNs))
        Sorted.push_back(&ReportRow);
    llvm::stable_sort(Sorted, [](const Row *A, const Row *B) {
      return A->Sum.HostNs > B->Sum.HostNs;
    });
    const bool Mixes = !isByPlace() && Content.By != Grouping::Name;
    std::vector<TableRow> Rows = {titles(
        {"time", "of wall", "calls", "untimed", "mean", "bytes", "buffer"})};
    const uint64_t AllWallNs = Run.WallNs * ranks();
    for (const Row *ReportRow : Sorted) {
      const auto &[Of, Sum] = *ReportRow;
      // The host time of a call captured into a graph belongs to the capture,
      // so show the number of captures rather than of replays.
      const auto Text = [&](FigureId Id, bool IsShown = true) {
        return IsShown ? figureText(Id, *ReportRow) : NoValue;
      };
      Rows.push_back(rowOf(
          Of,
          {Text(FigureId::HostNs),
           percentText(Sum.HostNs.value_or(0), AllWallNs),
           Text(Sum.Captured && !Mixes ? FigureId::Captured : FigureId::Calls),
           Text(FigureId::Untimed, !Sum.DeviceNs && Sum.Untimed),
           Text(FigureId::HostMeanNs, !Mixes),
           Text(FigureId::Bytes, !Mixes && !Sum.Captured),
           Text(FigureId::Buffer, !Mixes)}));
      addCallers(Of, Rows.back());
    }
    printSection(isByRange(Content.By)
                     ? "Host time by range"
                     : std::string(Run.Overall.MpiNs
                                       ? "Host time in GPU and MPI calls, by "
                                       : "Host time in GPU calls, by ") +
                           groupingName(Content.By).str(),
                 std::move(Rows), Content.Top);
  }

  void printMemory() {
    if (Content.By != Grouping::Line || !Run.Overall.PeakBytes)
      return;
    printSection("Device memory by allocating line; " +
                     bytesText(Run.Overall.PeakBytes) + " at the peak",
                 peakMemoryTable(Content.Rows, Words), Content.Top);
    printSection("Managed memory's migrations, by allocating line",
                 managedMemoryTable(Content.Rows, Words), Content.Top);
  }

  void printUnfinished() {
    std::string Title = "Launches not known to have finished";
    const auto Failed = llvm::find_if(
        Run.Processes, [](const Process &P) { return P.DeviceError; });
    if (Failed != Run.Processes.end())
      Title += " before " + errorText(Failed->DeviceError);
    printSection(Title + ", oldest first", unfinishedTable(Content, Words),
                 Content.Top);
  }

  void printFailures() {
    std::vector<TableRow> Rows = {{{"failed", "of"}, "line", "last error"}};
    for (const auto &[Of, Sum] : groupRows(Run, Grouping::Line))
      if (Sum.Failed)
        Rows.push_back(
            {{countText(Sum.Failed), countText(Sum.Calls)},
             Words.place(Of),
             Of.Api + ": " + errorText(Of, Sum.LastError.value_or(0))});
    printSection("Failed calls", std::move(Rows), Content.Top);
  }

  const Report &Content;
  const Profile &Run;
  const Labels Words;
  llvm::raw_ostream &Out;
};

} // namespace

void printText(const Report &Content, llvm::raw_ostream &Out) {
  TextReport(Content, Out).print();
}

} // namespace gpuinstr
