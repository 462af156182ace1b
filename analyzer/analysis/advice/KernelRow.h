// A kernel's launches of one size at one line, with a simple model of what they
// would cost after a change.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ADVICE_KERNELROW_H
#define GPUINSTR_ANALYZER_ANALYSIS_ADVICE_KERNELROW_H

#include "analysis/Kernels.h"

namespace gpuinstr {

constexpr double SectorBytes = 32;
constexpr double WarpThreads = 32;

/// What one launch asks of the device. Each is 0 if it was not counted.
struct Demand {
  double Instructions = 0;
  double ThreadInstructions = 0;
  double DivergentBranches = 0;
  /// Warps' global loads and stores, the sectors that they touch, and the
  /// fewest that their data would need.
  double Requests = 0;
  double Sectors = 0;
  double IdealSectors = 0;
  double LocalSectors = 0;
  /// The same for rounds of shared memory.
  double Rounds = 0;
  double IdealRounds = 0;

  /// L1 takes a cycle for each round, each request or line of 128 bytes, and
  /// each sector that lies apart.
  double l1Cycles() const {
    return Rounds + std::max(Requests, IdealSectors / 4) +
           std::max(Sectors - IdealSectors, 0.0) + LocalSectors / 4;
  }
};

struct KernelRow {
  Subject Of;
  Shape Launch;
  DeviceLimits Limits;
  uint64_t Launches = 0;
  /// The time of them all, and the mean.
  double Ns = 0;
  double LaunchNs = 0;
  /// Empty unless launches like the counted ones hold most of Ns.
  CounterSet Counted = {};
  Demand Asked = {};
  std::optional<Bound> Limit = {};
  /// What the counts of kernel probes tell in place of a Limit, if the launches
  /// have a time.
  std::optional<Bound> Estimate = {};
  /// The kernel's counters from any launches. They serve only to find the line
  /// of a cause.
  std::shared_ptr<const Counters> Anywhere = {};

  double counter(std::string_view Name) const {
    return Counted.mean(Name).value_or(0);
  }
  /// A CPU runs a work-group as a loop, so what suits a GPU may harm it.
  bool isOnCpu() const { return Of.isOpenCL() && !Limits.IsGpu; }
  bool isHeldByThroughput() const {
    return Limit ? Limit->isThroughput() : Estimate && Estimate->isThroughput();
  }
  /// The line with the highest value of a counter; null if there is none.
  const Location *heaviestLine(std::string_view Name) const;

  /// The time that all launches would save if the parts of the device were
  /// relieved so, and the busiest then stayed as busy as it is now.
  double savingWith(const Load &After) const;
  /// The same, if the kernel asked less of memory. Without a Limit it is the
  /// time that L1 would save.
  double savingWith(const Demand &Less) const;
  /// The most that they could save by no longer waiting.
  double savingAtPeak() const;
  /// Lowers a saving until the launches keep the time that these parts of the
  /// Estimate need.
  double savingBeside(double SavingNs,
                      std::initializer_list<double Load::*> Parts) const;
  /// Converts cycles per launch into a total time for all the launches,
  /// assuming that the multiprocessors share the cycles equally.
  double nsOfCycles(double CyclesPerLaunch) const;
};

/// Line must be one kernel's launches, on one model of device.
std::vector<KernelRow> kernelRowsOf(const Row &Line);

} // namespace gpuinstr

#endif
