// Names what limits a kernel, from its counters.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_LIMITER_H
#define GPUINSTR_ANALYZER_ANALYSIS_LIMITER_H

#include "profile/Counters.h"

namespace gpuinstr {

/// Nsight Compute's thresholds. Below the first, no part of the device is taken
/// to be the limit. From the second on, there is little left to gain from it.
constexpr double BusyShare = 0.6;
constexpr double NearPeakShare = 0.8;

/// The highest share of its peak in each part of the device, from 0 to 1.
struct Load {
  double Dram = 0;
  double L2 = 0;
  /// The data paths of L1 and shared memory.
  double L1 = 0;
  /// The instructions that feed them.
  double LoadsAndStores = 0;
  double Compute = 0;

  double highest() const {
    return std::max({Dram, L2, L1, LoadsAndStores, Compute});
  }
};

struct Bound {
  enum class Kind : uint8_t {
    Dram,
    L2,
    L1,
    Compute,
    Latency,
    Barriers,
    Atomics,
    TailWave,
    LaunchOverhead
  };

  Kind Is;
  /// The busiest part, as shown to users, and its share of its peak. Unless Is
  /// is one of the first four, that part is not the limit.
  const char *Resource;
  double Share;
  /// For barriers and latency, the share of the warps' time that goes on
  /// Reason. For a tail wave, the share in which a multiprocessor has work.
  double CauseShare = 0;
  /// For latency, what the warps wait for most; null if that is unknown.
  const char *Reason = nullptr;
  Load Loads = {};
  /// The counter that gave Share.
  const char *Counter = "";
  /// Share is what the kernel asks of the part, and was not measured there.
  bool IsEstimate = false;

  bool isThroughput() const { return Is <= Kind::Compute; }
  /// For JSON.
  const char *name() const;
};

/// Returns nothing if the counters are too few to tell.
std::optional<Bound> boundOf(const CounterSet &Counted);

} // namespace gpuinstr

#endif
