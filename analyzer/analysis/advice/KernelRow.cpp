#include "analysis/advice/KernelRow.h"

#include "analysis/advice/Estimate.h"
#include "contract/Metrics.h"

namespace gpuinstr {
namespace {

namespace inside = metrics::inside;

/// The counters by line know the ideal exactly. Without them it is at least a
/// transaction for each request, and as many as the bytes fill.
Demand demandOf(const Counters &Counted) {
  constexpr double RoundBytes = 128;
  const auto Of = [&](std::string_view Name) {
    return Counted.mean(Name).value_or(0);
  };
  const auto Ideal = [&](const char *Requests, const char *Bytes, double Each) {
    return std::max(Of(Requests), Of(Bytes) / Each);
  };
  const double Requests = Of("global_loads") + Of("global_stores");
  if (Counted.mean(Counted.instructionsName()))
    return {Of(Counted.instructionsName()),
            Of(Counted.threadInstructionsName()),
            Of(inside::DivergentBranches),
            Requests,
            Of(inside::Sectors),
            Of(inside::IdealSectors),
            Of(inside::LocalSectors),
            Of(inside::Wavefronts),
            Of(inside::IdealWavefronts)};
  // Matrix loads and atomics take rounds too, but no bytes are counted for
  // them.
  const double SharedRequests = Of("shared_loads") + Of("shared_stores");
  const bool KnowsRounds = Of("tensor_precision_fu_utilization") < 5 &&
                           Of("shared_atomics") < SharedRequests / 10;
  return {0,
          Of("thread_inst_executed"),
          Of("branches_diverged"),
          Requests,
          Of("global_load_sectors") + Of("global_store_sectors"),
          Ideal("global_loads", "global_load_bytes", SectorBytes) +
              Ideal("global_stores", "global_store_bytes", SectorBytes),
          Of("local_memory_sectors"),
          Of("shared_rounds"),
          KnowsRounds
              ? Ideal("shared_loads", "shared_load_bytes", RoundBytes) +
                    Ideal("shared_stores", "shared_store_bytes", RoundBytes)
              : Of("shared_rounds")};
}

double ratio(double After, double Before) {
  return Before > 0 ? std::min(After / Before, 1.0) : 1;
}

void addCounters(CounterSet Counted, KernelRow &Own) {
  Own.Counted = std::move(Counted);
  Own.Asked = demandOf(Own.Counted);
  if (Own.Asked.Instructions == 0)
    Own.Asked.Instructions = static_cast<double>(Own.Counted.Instructions);
  Own.Limit = boundOf(Own.Counted);
  if (Own.Counted.IsFromProbes)
    Own.Estimate = estimateBound(Own);
  // A launch that gave only its accesses has no time. It took at least this.
  if (Own.Ns == 0) {
    Own.Ns = Own.nsOfCycles(
        std::max(Own.Asked.l1Cycles(), Own.Asked.Instructions / 4));
    Own.LaunchNs = Own.Ns / static_cast<double>(Own.Launches);
  }
}

} // namespace

std::vector<KernelRow> kernelRowsOf(const Row &Line) {
  std::map<Shape::Size, KernelRow> BySize;
  for (const auto &[Launch, Part] : Line.Sum.Launches) {
    const DeviceLimits Limits =
        Line.Of.OnDevice ? Line.Of.OnDevice->Limits : DeviceLimits();
    if (!Part.Count)
      continue;
    KernelRow &Own =
        BySize.try_emplace(Launch.size(), KernelRow{Line.Of, Launch, Limits})
            .first->second;
    Own.Launches += Part.Count;
    Own.Ns += static_cast<double>(Part.DeviceNs);
    Own.LaunchNs = Own.Ns / static_cast<double>(Own.Launches);
  }
  for (CounterSet &Set : joinAlike(Line.Sum.Counted))
    if (const auto Own = BySize.find(Set.Launch.size());
        Own != BySize.end() && Own->second.Counted.Whole.empty() &&
        !Set.IsMixed && static_cast<double>(Set.HeldNs) >= Own->second.Ns / 2)
      addCounters(std::move(Set), Own->second);
  const auto Anywhere =
      std::make_shared<const Counters>(Line.Sum.allCounters());
  std::vector<KernelRow> Rows;
  for (KernelRow &Own : llvm::make_second_range(BySize))
    Rows.emplace_back(std::move(Own)).Anywhere = Anywhere;
  return Rows;
}

const Location *KernelRow::heaviestLine(std::string_view Name) const {
  const Location *Own = gpuinstr::heaviestLine(Counted, Name);
  return Own ? Own : gpuinstr::heaviestLine(*Anywhere, Name);
}

double KernelRow::nsOfCycles(double CyclesPerLaunch) const {
  const double CyclesPerNs = 1e-6 * Limits.ClockKHz * Limits.Units;
  return CyclesPerNs > 0
             ? CyclesPerLaunch / CyclesPerNs * static_cast<double>(Launches)
             : 0;
}

double KernelRow::savingWith(const Load &After) const {
  if (!Limit)
    return 0;
  // A part that is seldom busy holds only some of the time, even on the
  // multiprocessors that have work.
  const double Before = Limit->Loads.highest();
  const double Working = Counted.mean("sm_efficiency").value_or(100) / 100;
  return Ns * ratio(std::max(Before - After.highest(), 0.0),
                    std::max({Before, BusyShare * Working, 1e-9}));
}

double KernelRow::savingWith(const Demand &Less) const {
  if (!Limit)
    return savingBeside(
        std::min(nsOfCycles(Asked.l1Cycles() - Less.l1Cycles()),
                 Ns * (1 - ratio(Less.l1Cycles(), Asked.l1Cycles()))),
        {&Load::Compute});
  const double Sectors = Less.Sectors + Less.LocalSectors;
  Load After = Limit->Loads;
  After.L1 *= ratio(Less.l1Cycles(), Asked.l1Cycles());
  After.L2 *= ratio(Sectors, Asked.Sectors + Asked.LocalSectors);
  if (Sectors < Asked.Sectors + Asked.LocalSectors)
    After.Dram *= ratio(Sectors * SectorBytes, counter("dram_read_bytes") +
                                                   counter("dram_write_bytes"));
  After.LoadsAndStores *=
      ratio(Less.IdealSectors + Less.LocalSectors + 4 * Less.IdealRounds,
            Asked.IdealSectors + Asked.LocalSectors + 4 * Asked.IdealRounds);
  return savingWith(After);
}

double
KernelRow::savingBeside(double SavingNs,
                        std::initializer_list<double Load::*> Parts) const {
  if (Estimate)
    for (const auto Part : Parts)
      SavingNs = std::min(
          SavingNs, Ns * (1 - ratio(Estimate->Loads.*Part, NearPeakShare)));
  return SavingNs;
}

double KernelRow::savingAtPeak() const {
  return Limit ? Ns * (1 - ratio(Limit->Share, NearPeakShare)) : 0;
}

} // namespace gpuinstr
