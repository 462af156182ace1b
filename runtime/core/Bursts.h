// Which of a process's CUDA calls light mode traces.
//
// Switching CUPTI on costs as much as hundreds of traced launches, so calls are
// traced in bursts. The calls are cut into periods, and a burst lies at a
// random place in each. Periods are counted in calls and not in time, because
// tracing slows the calls down, and because a host may run far ahead of its
// device.
#ifndef GPUINSTR_RUNTIME_CORE_BURSTS_H
#define GPUINSTR_RUNTIME_CORE_BURSTS_H

#include "core/SamplingCost.h"

namespace gpuinstr {

class Bursts {
public:
  struct Choice {
    /// How many calls this one stands for; 0 if it is not traced.
    uint32_t Weight = 0;
    uint8_t Group = 0;
    /// It is not traced, but is timed on the host to show what tracing adds.
    bool IsControl = false;
    /// Tracing was switched on for it.
    bool IsFirst = false;
    /// It is one of the first of its kind, and so may have to load its module.
    /// The back end must see to it that tracing is on.
    bool IsCertain = false;
  };
  /// Each kind of call has its first few traced, so that none goes unseen.
  static constexpr uint8_t CertainCalls = 3;

  /// Now is the clock by which the budget is earned, from StartNs on.
  Bursts(SamplingCost &Cost, uint64_t StartNs, uint64_t Seed,
         uint64_t (*Now)() = os::monotonicNs)
      : Cost(Cost), Now(Now), PlannedNs(StartNs), Random(Seed) {}

  /// Given switches tracing on and off. The first burst starts at once.
  void start(void (*Given)(bool On));
  void stop() { IsActive = false; }
  bool isActive() const { return IsActive.load(std::memory_order_acquire); }

  /// Passes over a call if that is all there is to do. Otherwise use choose.
  bool skip() {
    if (IsOn.load(std::memory_order_relaxed) ||
        GapLeft.load(std::memory_order_relaxed) <= Controls)
      return false;
    GapLeft.fetch_sub(1, std::memory_order_relaxed);
    return true;
  }
  /// IsCertain asks for a trace wherever the call falls.
  GPUINSTR_SIDE_PATH Choice choose(bool IsCertain);
  /// For a call that must not switch tracing, and is no part of any period.
  Choice aside() const { return {IsOn ? 1U : 0U}; }

  /// For tracing that was done outside the plan.
  void charge(uint64_t Ns) { Cost.add(Ns); }

  /// Plans again if the calls come far more slowly than they were expected to.
  void checkPace();

private:
  static constexpr int64_t Controls = 16;
  static constexpr int64_t ShortestBurst = 16;
  static constexpr int64_t LongestBurst = 1024;
  /// A burst that costs this much is long enough to pay for its switch.
  static constexpr double WantedBurstNs = 4e6;

  /// Returns whether that has changed anything.
  bool switchTo(bool On);
  bool isBurstTooDear() const;
  void planPeriod();

  std::atomic<bool> IsActive{false};
  std::atomic<bool> IsOn{false};
  /// The calls before the next burst.
  std::atomic<int64_t> GapLeft{0};
  SamplingCost &Cost;
  uint64_t (*const Now)();

  std::mutex Lock;
  void (*Switch)(bool On) = nullptr;
  int64_t Length = LongestBurst;
  int64_t BurstLeft = LongestBurst;
  /// The calls that are still to be traced after a certain one.
  int64_t CertainLeft = 0;
  /// The gap that was planned before the burst, and the period's calls after
  /// it.
  int64_t Gap = 0;
  int64_t Rest = 0;
  uint32_t Weight = 1;
  uint8_t Group = 0;
  uint64_t PlannedNs;
  double ExpectedNs = 0;
  uint64_t SpentAtPlanNs = 0;
  uint64_t SpentAtBurstNs = 0;
  double BurstNs = 0;
  /// What may still be spent. A short program is traced in full on what there
  /// is at the start.
  double CreditNs = 5e6;
  uint64_t Random;
};

} // namespace gpuinstr

#endif
