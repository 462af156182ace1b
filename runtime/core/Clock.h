// The monotonic clock for one thread, at about half the system's price: between
// readings of that clock, a millisecond apart, it follows the processor's
// counter.
#ifndef GPUINSTR_RUNTIME_CORE_CLOCK_H
#define GPUINSTR_RUNTIME_CORE_CLOCK_H

#include "core/Os.h"

#include <algorithm>

namespace gpuinstr {

class Clock {
public:
  /// Never less than the time before.
  uint64_t now() { return at(os::ticks()); }
  /// For a reading of the counter that has just been taken.
  uint64_t at(uint64_t Reading) {
    const uint64_t Ticks = Reading - AnchorTicks;
    return LatestNs = std::max(
               LatestNs, Ticks < Reach ? AnchorNs + (Ticks * NsPerTick >> Point)
                                       : anchor());
  }

private:
  /// NsPerTick has this many bits after the point.
  static constexpr unsigned Point = 32;
  static constexpr uint64_t ReachNs = 1'000'000;

  GPUINSTR_SLOW_PATH uint64_t anchor() {
    constexpr uint64_t LongestReadingTicks = 2000;
    constexpr uint64_t LongestBaselineNs = 1'000'000'000;
    const uint64_t Before = os::ticks();
    const uint64_t Ns = os::monotonicNs();
    const uint64_t Reading = os::ticks() - Before;
    const uint64_t Ticks = Before + Reading / 2;
    // The thread was interrupted, or there is no rate to be had yet.
    if (!IsSteady || Reading > LongestReadingTicks ||
        Ns - AnchorNs < ReachNs / 2)
      return Ns;
    // Over a long pause the machine may have slept, with one clock stopped.
    if (Ns - AnchorNs < LongestBaselineNs && Ticks > AnchorTicks) {
      NsPerTick = ((Ns - AnchorNs) << Point) / (Ticks - AnchorTicks);
      Reach = (ReachNs << Point) / std::max<uint64_t>(NsPerTick, 1);
    }
    AnchorTicks = Ticks;
    return AnchorNs = Ns;
  }

  uint64_t AnchorTicks = 0;
  uint64_t AnchorNs = 0;
  uint64_t NsPerTick = 0;
  uint64_t Reach = 0;
  uint64_t LatestNs = 0;
  bool IsSteady = os::ticksAreSteady();
};

} // namespace gpuinstr

#endif
