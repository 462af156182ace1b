#include "output/Caveats.h"
#include "output/FigureText.h"
#include "output/Report.h"
#include "output/Text.h"
#include "output/text/CounterText.h"
#include "output/text/JobTables.h"
#include "output/text/LaunchTables.h"
#include "output/text/MemoryTables.h"
#include "output/text/PathTable.h"
#include "output/text/TimeTables.h"
#include "support/RunFolder.h"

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
    } else if (Content.Path) {
      printSection(criticalPathTable(*Content.Path, Run.WallNs, Words));
    } else if (Content.Tree) {
      printTree(Content, Words, Out);
    } else if (!Content.ListsCalls && Content.By == Grouping::Rank) {
      printSection(rankTable(Run, Words));
      printTraffic();
    } else if (!Content.ListsCalls) {
      printTables();
    }
    printFailures();
    const std::vector<std::string> Notes =
        Content.withPathNotes(notesOf(Run, Content.Events));
    if (!Notes.empty())
      Out << '\n';
    for (const std::string &Note : Notes)
      printWrapped(Out, "Note: ", Note + ".");
  }

private:
  void printTables() {
    printSection(deviceTimeTable(Content, Words));
    if (Content.By == Grouping::Line || Content.By == Grouping::Name) {
      printSection(launchTable(Content, Words));
      printSection(occupancyTable(Content, Words));
    }
    if (!isByScope(Content.By))
      printCounters(Content, Words, Out);
    printSection(hostTimeTable(Content, Words));
    printPathTop();
    if (Run.Ranks.size() > 1)
      printSection(spreadTable(Content.Rows, Words));
    if (Content.By == Grouping::Line || Content.By == Grouping::Device)
      printTraffic();
    printMemory();
  }

  void printPathTop() {
    constexpr size_t MostRows = 5;
    if (Content.IsTooLongForPath)
      Out << "\nFor wall time by line, use --critical-path.\n";
    if (!Content.PathTop)
      return;
    TableSection Table = criticalPathTable(*Content.PathTop, Run.WallNs, Words);
    const size_t Shares = Content.PathTop->Shares.size();
    const size_t Shown =
        Content.Top ? std::min({MostRows, Content.Top, Shares}) : Shares;
    Table.Rows.resize(Shown + 1);
    printSection(std::move(Table));
    if (Shares > Shown)
      Out << "  ... and " << Shares - Shown
          << " more; --critical-path shows all\n";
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
    if (!Run.Kept.Options.empty())
      printWrapped(Out, "Filtered: ", filterText(Run) + ".");
    if (!Gaps.empty() || !Run.Kept.Options.empty())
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
    const uint64_t Wall = Run.recordedNs();
    const std::string OfWall = Wall < Run.WallNs ? " of that" : " of wall time";
    const Count Busy = Run.busyNs();
    const auto BusyRemark = [&](const Device &On) {
      if (Run.Overall.Profiled)
        return percentText(On.BusyNs, Wall) + OfWall +
               ", without the launches that gave counters";
      const uint64_t AllNs = Run.Overall.DeviceNs.value_or(0);
      const bool Overlaps =
          Run.Devices.size() == 1 && AllNs > On.BusyNs + On.BusyNs / 50;
      return (On.BusyIsEstimate ? "at most; " : "") +
             percentText(On.BusyNs, Wall) + OfWall +
             (Overlaps
                  ? "; work overlapped, and adds up to " + durationText(AllNs)
                  : "");
    };
    printFigure("Wall time", Run.WallNs, "");
    if (Wall < Run.WallNs)
      printFigure("Recorded", Wall, "recording was stopped for the rest");
    if (Run.Overall.IsSampled)
      printEstimate();
    else if (!Busy || Run.Devices.empty())
      printFigure("GPU busy", Busy, Busy ? "" : "no device work was timed");
    else if (const size_t Many = Run.Devices.size(); Many > MostDevicesListed)
      printFigure("GPU busy", *Busy / Many,
                  percentText(*Busy / Many, Wall) + OfWall +
                      ", as the mean of " + countText(Many) + " devices");
    else
      for (const Device &On : Run.Devices)
        printFigure("GPU busy", On.BusyNs,
                    BusyRemark(On) + (Run.Devices.size() > 1
                                          ? " on " + Words.device(&On)
                                          : ""));
    if (Run.Overall.DeviceNs)
      printKinds();
    printHostTime();
    printSamplingCost();
    if (const Count Ns = Run.Overall.MpiNs)
      printFigure("In MPI", *Ns / ranks(),
                  percentText(*Ns / ranks(), Wall) + OfWall +
                      (ranks() > 1 ? ", as the mean of the ranks" : ""));
  }

  void printEstimate() {
    const std::string Error = errorBarText(Run.Overall);
    printFigure("GPU time", Run.Overall.DeviceNs,
                (Error == NoValue ? "" : Error + ", ") + "estimated from " +
                    countOf(Run.Overall.Timed, "sample", "samples"),
                true);
  }

  void printSamplingCost() {
    if (const std::optional<double> Cost = Run.samplingCost())
      printFigure("Sampling",
                  wholeNumber(*Cost * static_cast<double>(Run.WallNs)),
                  numberText(100 * *Cost) + "% of wall time; the budget is " +
                      numberText(100 * Run.samplingBudget().value_or(0)) + "%");
  }

  uint64_t ranks() const { return std::max<size_t>(Run.Ranks.size(), 1); }

  /// A run can be slow because of its host calls, whose table comes much later.
  void printHostTime() {
    std::map<llvm::StringRef, Cost> ByApi;
    Cost All;
    for (const auto &[Of, Sum] : Run.Rows)
      if (Of.Kind != GPUINSTR_KIND_RANGE && !Sum.MpiNs && !Of.Api.empty()) {
        ByApi[Of.Means.has(Trait::IsChevronLaunch) ? "kernel launches"
                                                   : llvm::StringRef(Of.Api)]
            .add(Sum);
        All.add(Sum);
      }
    if (!All.HostNs)
      return;
    const auto &[Api, Most] =
        *llvm::max_element(ByApi, [](const auto &A, const auto &B) {
          return A.second.HostNs < B.second.HostNs;
        });
    printFigure("Host time", All.HostNs / ranks(),
                "in GPU calls, " + percentText(Most.HostNs, All.HostNs) +
                    " of it in " + Api.str() +
                    (ranks() > 1 ? ", as the mean of the ranks" : ""),
                All.HostIsEstimate);
  }

  void printKinds() {
    std::map<unsigned, Totals> ByKind;
    Totals Maps;
    for (const auto &[Of, Sum] : Run.Rows)
      (Of.isMapping() ? Maps : ByKind[Of.Kind.value_or(0)]).add(Sum);
    printKind(ByKind[GPUINSTR_KIND_KERNEL], "kernels", "launch", "launches");
    printKind(ByKind[GPUINSTR_KIND_COPY], "copies", "copy", "copies");
    printKind(Maps, "maps", "map or unmap", "maps and unmaps");
    if (Words.isOpenCL())
      printKind(ByKind[GPUINSTR_KIND_MEMSET], "fills", "fill", "fills");
    else
      printKind(ByKind[GPUINSTR_KIND_MEMSET], "memsets", "memset", "memsets");
    if (Words.isOpenCL())
      printKind(ByKind[GPUINSTR_KIND_GRAPH], "replays",
                "replay of a command buffer", "replays of command buffers");
    else
      printKind(ByKind[GPUINSTR_KIND_GRAPH], "graphs", "launch", "launches");
  }

  void printKind(const Totals &Sum, const std::string &Title,
                 llvm::StringRef One, llvm::StringRef Many) {
    if (!Sum.DeviceNs && !Sum.Profiled)
      return;
    const uint64_t Ns = Sum.DeviceNs.value_or(0);
    std::string Remark = percentText(Ns, Run.Overall.DeviceNs.value_or(0)) +
                         " of GPU time, in " +
                         countOf(Sum.deviceCalls(), One, Many);
    if (Sum.Profiled && Sum.Inferred)
      Remark +=
          "; estimated for " + countText(Sum.Inferred) + " that gave counters";
    if (Sum.Profiled > Sum.Inferred)
      Remark += "; " + countText(Sum.Profiled - Sum.Inferred) +
                " more gave counters instead";
    if (Sum.bandwidth())
      Remark += ": " + bytesText(Sum.IsSampled ? Sum.Bytes : Sum.TimedBytes) +
                " at " + numberText(Sum.bandwidth()) + " GB/s";
    printFigure("  " + Title, Ns, Remark, Sum.DeviceIsEstimate);
  }

  void printSection(TableSection Table) {
    gpuinstr::printSection(Out, std::move(Table), Content.Top);
  }

  void printTraffic() {
    for (TableSection &Table : trafficTables(Run, Words))
      printSection(std::move(Table));
  }

  void printMemory() {
    if (Content.By != Grouping::Line || !Run.Overall.PeakBytes)
      return;
    printSection({"Device memory by allocating line; " +
                      bytesText(Run.Overall.PeakBytes) + " at the peak",
                  peakMemoryTable(Content.Rows, Words)});
    printSection({"Managed memory's migrations, by allocating line",
                  managedMemoryTable(Content.Rows, Words)});
  }

  void printUnfinished() {
    std::string Title = "Launches not known to have finished";
    const auto Failed = llvm::find_if(
        Run.Processes, [](const Process &P) { return P.DeviceError; });
    if (Failed != Run.Processes.end())
      Title += " before " + errorText(Failed->DeviceError);
    printSection({Title + ", oldest first", unfinishedTable(Content, Words)});
  }

  void printFailures() {
    if (!Run.Overall.Failed)
      return;
    std::vector<TableRow> Rows = {{{"failed", "of"}, "line", "last error"}};
    for (const auto &[Of, Sum] : groupRows(Run, Grouping::Line)) {
      if (!Sum.Failed)
        continue;
      TableRow &New = Rows.emplace_back(
          rowAbout(Of, {countText(Sum.Failed), countText(Sum.Calls)}, Words));
      New.Remark = ": " + errorText(Sum.LastError.value_or(0), Of.Api);
      if (New.Among)
        New.Remark = " in " + printable(Of.Api) + New.Remark;
      else
        New.What = Of.Api;
    }
    printSection({"Failed calls", std::move(Rows)});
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
