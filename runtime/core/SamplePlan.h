// Which of one thread's calls of one operation are timed in light mode.
//
// The calls are cut into stretches, and one call in each stands for them all.
// Its place moves on by the golden ratio from stretch to stretch, so that every
// phase of a periodic workload gets its share, more evenly than by chance.
#ifndef GPUINSTR_RUNTIME_CORE_SAMPLEPLAN_H
#define GPUINSTR_RUNTIME_CORE_SAMPLEPLAN_H

#include "core/HotPath.h"

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace gpuinstr {

class SamplePlan {
public:
  /// Budget is the millionths of the time that samples may cost.
  explicit SamplePlan(uint32_t RandomPhase, uint32_t Budget = 10'000)
      : Phase(RandomPhase),
        LeastWorkNs(static_cast<uint32_t>(8'000'000'000 / Budget)) {}

  /// How many calls this one stands for; 0 if it is not to be timed.
  uint32_t next() { return --Countdown ? 0 : endStretch(); }

  bool isDue() const { return Countdown == 1; }

  /// Takes a sample's duration, on any thread.
  void observe(uint64_t Ns) {
    constexpr int64_t Memory = 256;
    const int64_t Count = std::min(Observed.load() + 1, Memory);
    Observed = Count;
    MeanNs += (static_cast<int64_t>(Ns) - MeanNs) / Count;
  }

private:
  GPUINSTR_SLOW_PATH uint32_t endStretch() {
    constexpr uint32_t GoldenRatio = 0x9e3779b9;
    const uint32_t Weight = Stretch;
    const uint32_t Rest = Stretch - Place;
    Calls += Stretch;
    Stretch = nextStretch();
    Phase += GoldenRatio;
    Place = static_cast<uint32_t>(uint64_t{Phase} * Stretch >> 32);
    Countdown = Rest + Place;
    return Weight;
  }

  /// A power of two. A sample costs the device about 4 us, so it stands for
  /// enough work to earn twice that, but for an operation's first calls. As the
  /// samples add up they thin out further.
  uint32_t nextStretch() const {
    const uint64_t MostWorkNs = uint64_t{5} * LeastWorkNs;
    const uint64_t Longest = MostWorkNs / 900;
    // With such work the host sets the pace, and a sample costs it twice as
    // much.
    constexpr uint64_t TinyNs = 3'000;
    const uint64_t Mean = std::max<uint64_t>(MeanNs.load(), 1);
    const uint64_t ByCost =
        std::clamp(Calls / 512, LeastWorkNs / Mean, MostWorkNs / Mean);
    const bool IsTiny = Mean < TinyNs && Observed.load() >= 4;
    const uint64_t Wanted =
        1 + std::min(Longest, IsTiny ? Calls / 2 : std::min(Calls / 8, ByCost));
    return uint32_t{1} << (63 - __builtin_clzll(Wanted));
  }

  uint32_t Countdown = 1;
  uint32_t Stretch = 1;
  uint32_t Place = 0;
  uint32_t Phase;
  uint32_t LeastWorkNs;
  uint64_t Calls = 0;
  std::atomic<int64_t> MeanNs{0};
  std::atomic<int64_t> Observed{0};
};

} // namespace gpuinstr

#endif
