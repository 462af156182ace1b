#include "model/Names.h"
#include "support/RunFolder.h"
#include "views/CounterText.h"
#include "views/JobTables.h"
#include "views/LaunchTables.h"
#include "views/MemoryTables.h"
#include "views/Report.h"
#include "views/Table.h"
#include "views/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

constexpr size_t MostDevicesListed = 8;

std::string meanText(Count Ns, uint64_t Times) {
  return Ns && Times ? durationText(*Ns / Times) : NoValue;
}

class TextReport {
public:
  TextReport(const Report &Content, llvm::raw_ostream &Out)
      : Content(Content), Run(Content.Run), Words(Run), Out(Out) {}

  void print() {
    printHeading();
    printSummary();
    printSuspects();
    if (Content.Calls)
      printCalls(*Content.Calls, Words, Out);
    if (Content.Timeline) {
      printTimeline(*Content.Timeline, Words, Out);
    } else if (!Content.Calls && Content.By == Grouping::Rank) {
      printSection(rankTable(Run, Words));
      printTraffic();
    } else if (!Content.Calls) {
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
    const std::vector<std::string> Caveats = caveatsOf(Run);
    if (!Caveats.empty())
      Out << '\n';
    for (const std::string &Caveat : Caveats)
      printWrapped(Out, "Note: ", Caveat + ".");
  }

private:
  bool isByPlace() const {
    return Content.By == Grouping::Line || Content.By == Grouping::Path;
  }

  void printHeading() {
    const Process &First = Run.Processes.front();
    std::string Text = llvm::sys::path::filename(First.Program).str() + ", ";
    std::set<std::string> Hosts;
    for (const Process &Next : Run.Processes)
      Hosts.insert(Next.Host);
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
    // So that an old run is not taken for the latest.
    const std::string Stamp = utcStamp(Run.startUnixNs() / 1'000'000'000);
    Text += ", " + Stamp.substr(0, 4) + "-" + Stamp.substr(4, 2) + "-" +
            Stamp.substr(6, 2) + " " + Stamp.substr(9, 2) + ":" +
            Stamp.substr(11, 2) + ":" + Stamp.substr(13) + " UTC";
    printWrapped(Out, "", Text);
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
    const uint64_t Wall = Run.wallNs();
    const Count Busy = Run.busyNs();
    const auto BusyRemark = [&](const Device &On) {
      return (On.BusyIsEstimate ? "at most; " : "") +
             percentText(On.BusyNs, Wall) + " of wall time";
    };
    printFigure("Wall time", Wall, "");
    if (Run.Overall.DeviceIsEstimate)
      printFigure("GPU time", Run.Overall.Device.Sum,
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
    if (Run.Overall.Device.Sum)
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
  }

  void printKind(unsigned Kind, const std::string &Title, llvm::StringRef One,
                 llvm::StringRef Many) {
    Totals Sum;
    for (const Row &Next : Run.Rows)
      if (Next.Of.Kind == Kind)
        Sum.add(Next.Sum);
    const uint64_t Ns = Sum.Device.Sum.value_or(0);
    std::string Remark = percentText(Ns, Run.Overall.Device.Sum.value_or(0)) +
                         " of GPU time, in " +
                         countOf(Sum.Timed + Sum.Inferred, One, Many);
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
    if (Content.By == Grouping::Range)
      return {std::move(Figures), "", "range"};
    return {std::move(Figures), isByPlace() ? "line" : "", "what"};
  }

  TableRow rowOf(const Subject &Of, std::vector<std::string> Figures) const {
    if (Content.By == Grouping::Stream)
      return {std::move(Figures), Words.stream(Of.OnStream),
              Words.device(Of.OnDevice)};
    if (Content.By == Grouping::Device)
      return {std::move(Figures), "", Words.device(Of.OnDevice)};
    if (Content.By == Grouping::Range)
      return {std::move(Figures), "",
              Of.InRange ? Of.InRange->path() : "(in no range)"};
    return {std::move(Figures), isByPlace() ? Words.place(Of) : "",
            Labels::what(Of), Of.Kind == GPUINSTR_KIND_KERNEL};
  }

  /// The callers of the row's line, nearest first.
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

  void printSection(Section Table) {
    printSection(Table.Title, std::move(Table.Rows), Content.Top);
  }

  void printTraffic() {
    for (Section &Table : trafficTables(Run, Words))
      printSection(std::move(Table));
  }

  void printDeviceTime() {
    const bool Mixes = !isByPlace() && Content.By != Grouping::Name;
    std::vector<TableRow> Rows = {
        titles({"time", "share", "calls", "samples", "untimed", "mean",
                "queued", "kernels", "copies", "bytes", "GB/s", "of link"})};
    for (const Row &Next : Content.Rows) {
      const auto &[Of, Sum] = Next;
      if (!Sum.Device.Sum)
        continue;
      const bool IsEstimate = Sum.DeviceIsEstimate;
      const auto OfKind = [&, &ByKind = Sum.DeviceNsByKind](unsigned Kind) {
        return Mixes && ByKind.count(Kind)
                   ? timeText(ByKind.at(Kind), IsEstimate)
                   : NoValue;
      };
      Rows.push_back(rowOf(
          Of,
          {timeText(Sum.Device.Sum, IsEstimate),
           percentText(*Sum.Device.Sum, Run.Overall.Device.Sum.value_or(0)),
           countText(Sum.Calls), IsEstimate ? countText(Sum.Timed) : NoValue,
           nonzeroText(Sum.Untimed),
           Mixes ? NoValue : meanText(Sum.Device.Sum, Sum.Timed + Sum.Inferred),
           Mixes ? NoValue : meanText(Sum.QueuedNs, Sum.Timed + Sum.Inferred),
           OfKind(GPUINSTR_KIND_KERNEL), OfKind(GPUINSTR_KIND_COPY),
           Mixes ? NoValue : bytesText(Sum.Bytes), numberText(Sum.bandwidth()),
           shareText(Next.linkShare())}));
      addCallers(Of, Rows.back());
    }
    printSection("GPU time by " + groupingName(Content.By), std::move(Rows),
                 Content.Top);
  }

  void printLaunches() {
    if (Content.By != Grouping::Line && Content.By != Grouping::Name)
      return;
    std::vector<TableRow> Rows = {
        titles({"min", "max", "shapes", "grid", "block", "regs", "shared"})};
    for (const auto &[Of, Sum] : Content.Rows) {
      if (Sum.Launches.empty())
        continue;
      const bool Repeats = Sum.Timed > 1;
      std::vector<std::string> Figures = {
          Repeats ? durationText(Sum.Device.Min) : NoValue,
          Repeats ? durationText(Sum.Device.Max) : NoValue,
          Sum.Launches.size() == 1 ? NoValue
          : Sum.Launches.count({}) ? "many"
                                   : countText(Sum.Launches.size())};
      llvm::append_range(Figures, shapeFigures(*Sum.commonestShape()));
      Rows.push_back(rowOf(Of, std::move(Figures)));
    }
    const bool Varies = llvm::any_of(
        Content.Rows, [](const Row &R) { return R.Sum.Launches.size() > 1; });
    printSection(Varies ? "Kernel launches, with each one's commonest shape"
                        : "Kernel launches",
                 std::move(Rows), Content.Top);
  }

  void printResources() {
    if (Content.By != Grouping::Line && Content.By != Grouping::Name)
      return;
    std::vector<TableRow> Rows = {
        titles({"occupancy", "limited by", "waves", "local"})};
    for (const auto &[Of, Sum] : Content.Rows) {
      const Shape *Launch = Sum.commonestShape();
      if (Launch && (Launch->Fit || Launch->LocalBytesPerThread > 0U))
        Rows.push_back(rowOf(Of, resourceFigures(*Launch)));
    }
    printSection(
        "Theoretical occupancy, and each thread's local or private memory",
        std::move(Rows), Content.Top);
  }

  void printHostTime() {
    std::vector<const Row *> Sorted;
    for (const Row &Next : Content.Rows)
      if (Next.Of.Kind == GPUINSTR_KIND_RANGE
              ? Content.By == Grouping::Range
              : Content.By != Grouping::Range &&
                    (Next.Sum.Calls || Next.Sum.Captured) &&
                    (Next.Sum.Host.Sum || !Next.Sum.Device.Sum))
        Sorted.push_back(&Next);
    llvm::stable_sort(Sorted, [](const Row *A, const Row *B) {
      return A->Sum.Host.Sum > B->Sum.Host.Sum;
    });
    const bool Mixes = !isByPlace() && Content.By != Grouping::Name;
    std::vector<TableRow> Rows = {titles(
        {"time", "of wall", "calls", "untimed", "mean", "bytes", "buffer"})};
    const uint64_t AllWallNs = Run.wallNs() * ranks();
    for (const Row *Next : Sorted) {
      const auto &[Of, Sum] = *Next;
      // A captured call's host time is the capture's, not the replays'.
      const uint64_t Calls = Sum.Captured ? Sum.Captured : Sum.Calls;
      Rows.push_back(
          rowOf(Of, {timeText(Sum.Host.Sum, Sum.HostIsEstimate),
                     percentText(Sum.Host.Sum.value_or(0), AllWallNs),
                     countText(Mixes ? Sum.Calls : Calls),
                     Sum.Device.Sum ? NoValue : nonzeroText(Sum.Untimed),
                     Mixes || Sum.Captured
                         ? NoValue
                         : meanText(Sum.Host.Sum, minus(Calls, Sum.Profiled)),
                     Mixes || Sum.Captured ? NoValue : bytesText(Sum.Bytes),
                     Mixes || !*bufferName(Sum) ? NoValue : bufferName(Sum)}));
      addCallers(Of, Rows.back());
    }
    printSection(Content.By == Grouping::Range
                     ? "Host time by range"
                     : std::string(Run.Overall.MpiNs
                                       ? "Host time in GPU and MPI calls, by "
                                       : "Host time in GPU calls, by ") +
                           groupingName(Content.By).str(),
                 std::move(Rows), Content.Top);
  }

  void printMemory() {
    if (Content.By != Grouping::Line || !Run.Overall.Memory)
      return;
    printSection("Device memory by allocating line; " +
                     bytesText(Run.Overall.Memory->BytesAtPeak) +
                     " at the peak",
                 peakMemoryTable(Content.Rows, Words), Content.Top);
    printSection("Managed memory's migrations, by allocating line",
                 managedMemoryTable(Content.Rows, Words), Content.Top);
  }

  void printSuspects() {
    std::string Title = "Launches not known to have finished";
    const auto Failed = llvm::find_if(
        Run.Processes, [](const Process &P) { return P.DeviceError; });
    if (Failed != Run.Processes.end())
      Title += " before " + errorText(Failed->DeviceError);
    printSection(Title + ", oldest first", suspectTable(Run, Words),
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

std::vector<std::string> caveatsOf(const Profile &Run) {
  std::vector<std::string> Caveats;
  if (const uint64_t Untimed = Run.Overall.Untimed)
    Caveats.push_back(countOf(Untimed, "call that gave the device work has",
                              "calls that gave the device work have") +
                      " no device time, so GPU time is understated");
  llvm::append_range(Caveats, Run.Notes);
  return Caveats;
}

} // namespace gpuinstr
