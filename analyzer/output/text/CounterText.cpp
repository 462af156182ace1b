#include "output/text/CounterText.h"

#include "contract/Metrics.h"
#include "contract/OpenCLFigures.h"
#include "output/Text.h"
#include "output/text/Table.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

namespace inside = metrics::inside;
using Probed = opencl::Figure;

bool isOfLines(llvm::StringRef Name) {
  return Name.starts_with(inside::StallPrefix) ||
         llvm::is_contained(
             {inside::Samples, inside::ThreadInstructions,
              inside::PtxThreadInstructions, inside::Atomics, inside::Barriers,
              inside::Doubles, inside::Divisions, inside::GlobalLoads,
              inside::SharedLoads, nameOf(Probed::Executions),
              nameOf(Probed::Operations), nameOf(Probed::SubGroupSize),
              nameOf(Probed::SectorBytes), nameOf(Probed::Banks)},
             std::string_view(Name));
}

/// The counters of `advice` are many, and the verdict sums them up. A reader
/// gets those of the roofline and of occupancy, and that of the busiest part.
bool isOnlyForAdvice(const Counters &Counted, const std::string &Name) {
  static const std::set<std::string> Hidden = [] {
    std::set<std::string> Names;
    for (const metrics::Wanted &Next : metrics::expand("limits,causes"))
      Names.insert(Next.Name);
    for (const metrics::Wanted &Next : metrics::expand("roofline,occupancy"))
      Names.erase(Next.Name);
    return Names;
  }();
  if (!Hidden.count(Name) || !Counted.mean("l2_atomic_utilization") ||
      !Counted.mean("shared_rounds"))
    return false;
  CounterSet Set;
  Set.Whole = Counted.Whole;
  const std::optional<Bound> Limit = boundOf(Set);
  return !Limit || Name != Limit->Counter;
}

void printKernelTable(const Counters &Counted, llvm::raw_ostream &Out) {
  std::vector<TableRow> Rows = {
      {{"mean", "min", "max", "launches"}, "", "counter"}};
  for (const auto &[Name, Values] : kernelCounters(Counted)) {
    const auto Extreme = [&, &Own = Values](double Value) {
      return Own.Min == Own.Max ? NoValue : counterText(Value, Own.Unit);
    };
    Rows.push_back(
        {{counterText(Values.mean(), Values.Unit), Extreme(Values.Min),
          Extreme(Values.Max), countText(Values.Samples)},
         "",
         Name});
  }
  if (Rows.size() > 1)
    printTable(Out, Rows);
}

void printLineTable(const CounterSet &Counted, const Labels &Words,
                    llvm::raw_ostream &Out) {
  constexpr size_t MostLines = 5;
  const auto Weight = [&](const Location *Place) {
    const Counters::Sums &Line = Counted.Lines.at(Place);
    const auto Of = [&](std::string_view Name) {
      return Counted.mean(Line, Name);
    };
    return std::pair(Of(inside::Samples), Of(Counted.instructionsName()) +
                                              Of(inside::Sectors) +
                                              Of(inside::Wavefronts));
  };
  std::vector<const Location *> Places = linesInOrder(Counted);
  llvm::stable_sort(Places,
                    [&](auto *A, auto *B) { return Weight(A) > Weight(B); });
  std::vector<TableRow> Rows = {
      {{DeviceLineTitles.begin(), DeviceLineTitles.end()},
       "line",
       Counted.mean(inside::Samples) ? "mostly" : ""}};
  for (const Location *Place : llvm::ArrayRef(Places).take_front(MostLines)) {
    const Counters::Sums &Line = Counted.Lines.at(Place);
    const std::vector<Stall> Stalls = stallsOf(Counted, &Line);
    Rows.push_back({deviceLineFigures(Counted, Line), Words.place(*Place),
                    Stalls.empty() ? "" : Stalls.front().Meaning});
  }
  if (Places.empty())
    return;
  printTable(Out, Rows);
  if (Places.size() > MostLines)
    Out << "  ... and " << Places.size() - MostLines
        << " more; 'gpuinstr annotate' shows all\n";
}

void printKernel(const Row &ReportRow, const CounterSet &Counted,
                 const Labels &Words, llvm::raw_ostream &Out) {
  const size_t LongestName = widthOf(Out) / 2;
  Out << "\nCounters for each launch of "
      << Words.title(ReportRow.Of, LongestName)
      << (ReportRow.Of.From ? " at " + printable(Words.place(ReportRow.Of))
                            : "")
      << '\n';
  if (const uint64_t AllNs = ReportRow.Sum.DeviceNs.value_or(0);
      Counted.HeldNs < AllNs - AllNs / 20 || ReportRow.Sum.Launches.size() > 1)
    printWrapped(
        Out, "  ",
        "These are of launches with " +
            (Counted.isOpenCL()
                 ? "a global size of " + extentText(Counted.Launch.GlobalSize)
                 : "a grid of " + extentText(Counted.Launch.Grid) +
                       " and blocks of " + extentText(Counted.Launch.Block)) +
            ", which hold " + percentText(Counted.HeldNs, AllNs) +
            " of its time.");
  if (Counted.IsFromProbes)
    printWrapped(Out, "  ", "They were " + sourceText(Counted) + ".");
  if (const std::optional<Bound> Limit = boundOf(Counted))
    printWrapped(Out, "  ", "It is " + boundText(*Limit) + ".");
  std::string Stalls;
  for (const Stall &Why : stallsOf(Counted))
    if (Why.Share >= 0.05)
      Stalls += (Stalls.empty() ? "" : "; ") + shareText(Why.Share) + " " +
                Why.Meaning;
  if (!Stalls.empty())
    printWrapped(Out, "  Warps were ", Stalls + ".");
  printKernelTable(Counted, Out);
  printLineTable(Counted, Words, Out);
}

} // namespace

std::string deviceLineLegend(const Profile &Run) {
  const auto Has = [&](bool OpenCL) {
    return llvm::any_of(Run.Overall.Counted, [&](const auto &Set) {
      return Set->isOpenCL() == OpenCL;
    });
  };
  std::string Text;
  if (Has(false) || !Has(true))
    Text = "Of a kernel's samples and instructions, each line's share; the "
           "threads that were active in its warps; its global sectors and "
           "rounds of shared banks, over the fewest possible; its sectors of "
           "local memory.";
  if (Has(true))
    Text += std::string(Text.empty() ? "" : " ") +
            "In a launch of an OpenCL kernel: the times that work-items ran "
            "the line; its share of the operations; the work-items that were "
            "active in its sub-groups; its branches that were taken; its loads "
            "and stores outside private memory; its global sectors and rounds "
            "of local banks, over the fewest possible.";
  return Text;
}

std::string counterText(double Value, const std::string &Unit) {
  if (Value < 0)
    return std::to_string(Value);
  if (Unit == "byte" || Unit == "byte/second")
    return bytesText(wholeNumber(Value)) + (Unit == "byte" ? "" : "/s");
  if (Unit == "flop/second")
    return numberText(Value / (Value < 1e12 ? 1e9 : 1e12)) +
           (Value < 1e12 ? " GFLOP/s" : " TFLOP/s");
  if (Unit == "ns" || Unit == "nsecond")
    return durationText(wholeNumber(Value));
  const bool IsWhole =
      Value >= 100 || Value == static_cast<double>(wholeNumber(Value));
  return (IsWhole ? countText(wholeNumber(Value)) : numberText(Value)) +
         (Unit == "percent" ? "%" : "");
}

std::string boundText(const Bound &Limit) {
  using Kind = Bound::Kind;
  const std::string Busiest = shareText(Limit.Share) + " of " + Limit.Resource;
  const std::string Cause = shareText(Limit.CauseShare);
  if (Limit.IsEstimate)
    return Limit.Is == Kind::Compute
               ? "compute-bound, at about " + Busiest
               : "memory-bound, at about " + Busiest +
                     (Limit.Is == Kind::Dram
                          ? ", unless the caches serve much of what it asks for"
                          : "");
  switch (Limit.Is) {
  case Kind::Compute:
    return "compute-bound, at " + Busiest;
  case Kind::Latency:
    return "limited by latency, and reaches at most " + Busiest +
           (Limit.Reason ? "; its warps spend " + Cause + " of their time " +
                               Limit.Reason
                         : "");
  case Kind::Barriers:
    return "held up by barriers, where its warps spend " + Cause +
           " of their time";
  case Kind::Atomics:
    return "held up by atomics that take turns on the same addresses";
  case Kind::TailWave:
    return "not filling the device: on average, a multiprocessor has work for "
           "only " +
           Cause + " of the time";
  case Kind::LaunchOverhead:
    return "so short that starting and ending take much of its time";
  default:
    return "memory-bound, at " + Busiest;
  }
}

std::string sourceText(const CounterSet &Counted) {
  if (Counted.isOpenCL())
    return Counted.IsFromSomeBlocks
               ? "estimated by kernel probes, from a sample of the work-groups"
               : "counted by kernel probes; sub-groups' figures are from a "
                 "sample";
  return !Counted.IsFromProbes ? ""
         : Counted.IsFromSomeBlocks
             ? "estimated by kernel probes, from a sample of the blocks"
             : "counted by kernel probes";
}

std::vector<std::pair<std::string, CounterValues>>
kernelCounters(const Counters &Counted) {
  std::vector<std::pair<std::string, CounterValues>> List;
  const bool IsFromProbes = Counted.mean(inside::PtxInstructions).has_value();
  for (const auto &[Name, Values] : Counted.Whole)
    // Omit plain counts that are always 0, such as those for shared or
    // local memory in a kernel that uses neither.
    if (!isOfLines(Name) && !isOnlyForAdvice(Counted, Name) &&
        (Values.Max != 0 ||
         (!IsFromProbes &&
          (!Values.Unit.empty() || Name.find("__") != Name.npos ||
           metrics::find(metrics::ShortNames, Name)))))
      List.emplace_back(Name, Values);
  return List;
}

std::vector<std::string> deviceLineFigures(const CounterSet &Counted,
                                           const Counters::Sums &Line) {
  const auto Of = [&](std::string_view Name) {
    return Counted.mean(Line, Name);
  };
  const auto Share = [&](std::string_view Name) -> std::string {
    const double All = Counted.mean(Name).value_or(0);
    return Of(Name) > 0 && All > 0 ? shareText(Of(Name) / All) : NoValue;
  };
  const auto Over = [&](std::string_view Name,
                        std::string_view Ideal) -> std::string {
    return Of(Ideal) > 0 ? numberText(Of(Name) / Of(Ideal)) + "x" : NoValue;
  };
  const double Instructions = Of(Counted.instructionsName());
  const auto Sum =
      [&](std::initializer_list<std::string_view> Names) -> std::string {
    double All = 0;
    for (const std::string_view Name : Names)
      All += Of(Name);
    const char *Mark =
        Counted.isOpenCL() && Counted.IsFromSomeBlocks ? "~" : "";
    return All > 0 ? Mark + countText(wholeNumber(All)) : NoValue;
  };
  const std::string OfInstructions = Share(Counted.instructionsName());
  const double Branches = Of(nameOf(Probed::Branches));
  const double Taken = Of(nameOf(Probed::BranchesTaken));
  const bool KnowsActive =
      Instructions > 0 && Of(nameOf(Probed::UnjudgedOperations)) == 0;
  return {
      Share(inside::Samples),
      Sum({nameOf(Probed::Executions)}),
      Counted.isOpenCL() ? NoValue : OfInstructions,
      Counted.isOpenCL() ? OfInstructions : NoValue,
      KnowsActive ? shareText(Of(Counted.threadInstructionsName()) /
                              Instructions / Counted.lanes())
                  : NoValue,
      Branches > 0 ? shareText(Taken / Branches) : NoValue,
      Sum({nameOf(Probed::ItemGlobalLoads), nameOf(Probed::ItemLocalLoads),
           nameOf(Probed::ItemConstantLoads)}),
      Sum({nameOf(Probed::ItemGlobalStores), nameOf(Probed::ItemLocalStores)}),
      Over(inside::Sectors, inside::IdealSectors),
      Over(inside::Wavefronts, inside::IdealWavefronts),
      Sum({inside::LocalSectors})};
}

void printCounters(const Report &Content, const Labels &Words,
                   llvm::raw_ostream &Out) {
  size_t Count = 0;
  bool HasLines = false;
  for (const Row &ReportRow : Content.Rows) {
    if (!showsCounters(ReportRow) || (++Count > Content.Top && Content.Top))
      continue;
    for (const CounterSet &Counted : mainOfEachKernel(ReportRow.Sum.Counted)) {
      printKernel(ReportRow, Counted, Words, Out);
      HasLines |= !Counted.Lines.empty();
    }
  }
  if (Content.Top && Count > Content.Top)
    Out << "... and " << Count - Content.Top
        << " more kernels' counters; --top 0 shows all\n";
  if (HasLines)
    printWrapped(Out << '\n', "  ", deviceLineLegend(Content.Run));
}

} // namespace gpuinstr
