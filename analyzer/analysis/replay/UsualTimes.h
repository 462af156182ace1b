// What things usually take in one process of a run. A replay uses these for
// what the run has not measured.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_REPLAY_USUALTIMES_H
#define GPUINSTR_ANALYZER_ANALYSIS_REPLAY_USUALTIMES_H

#include "trace/Steps.h"

namespace gpuinstr {

/// The gap between two kernels when the second is already queued, for a run
/// that never shows it.
constexpr int64_t BackToBackNs = 1000;

/// All are medians.
struct UsualTimes {
  /// A call that launches a kernel and waits for nothing.
  int64_t LaunchCallNs = 0;
  /// From the start of a call to that of its work, with nothing in the way.
  int64_t LatencyNs = 0;
  /// From the end of some work to the start of the next that was queued.
  int64_t GapNs = BackToBackNs;
  /// The same between the nodes of a graph.
  int64_t GraphGapNs = BackToBackNs;
};

/// One for each process.
std::vector<UsualTimes> findUsualTimes(const Steps &Run);

/// After counters have been collected the host's caches are cold, and its next
/// few calls are so slow that they would hide a short kernel.
bool followsCounting(const Steps &Run, const Step &Call);

/// The least that a call, and the host code before it, have taken.
struct WarmTimes {
  int64_t HostCodeNs = INT64_MAX;
  int64_t CallNs = INT64_MAX;
};
/// Empty for a run without counters.
llvm::DenseMap<const Subject *, WarmTimes> findWarmTimes(const Steps &Run);

/// The rate of large copies with pinned memory between the host and a device.
struct PinnedRate {
  enum class Source : uint8_t { Measured, Link, Assumed };

  double BytesPerNs;
  Source From;
};
PinnedRate pinnedRate(const Profile &Run, const Subject &Copy);

/// The rate at which memory is pinned, not counting the cost of first touching
/// it.
constexpr uint64_t PinnedBytesPerNs = 10;

/// The time of copies in, kernels and copies out, if they are cut into pieces
/// that follow each other through the three.
inline uint64_t pipelinedNs(uint64_t InNs, uint64_t KernelNs, uint64_t OutNs,
                            uint64_t Pieces) {
  const uint64_t Longest = std::max({InNs, KernelNs, OutNs});
  return Longest + (InNs + KernelNs + OutNs - Longest) / Pieces;
}
constexpr uint64_t UsualPieces = 4;

} // namespace gpuinstr

#endif
