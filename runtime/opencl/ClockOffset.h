// Relates an OpenCL device's clock to the host's, from the commands themselves.
// This needs no clGetDeviceAndHostTimer, and follows drift.
#ifndef GPUINSTR_RUNTIME_OPENCL_CLOCKOFFSET_H
#define GPUINSTR_RUNTIME_OPENCL_CLOCKOFFSET_H

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace gpuinstr::opencl {

struct CommandTimes {
  /// On the device's clock.
  uint64_t QueuedNs;
  uint64_t EndNs;
  /// On the host's: the call that enqueued it, and a moment after its end.
  uint64_t CallStartNs;
  uint64_t CallEndNs;
  uint64_t SeenEndedNs;
};

/// Moves the offset as little as this command requires. It was queued during
/// its call, and had ended when it was seen to have. The second bound matters
/// after a slow call, such as one in which the driver first allocates a buffer.
inline uint64_t adjustedOffset(uint64_t OffsetNs, const CommandTimes &Own) {
  const uint64_t LifeNs = std::min(Own.EndNs - Own.QueuedNs, Own.SeenEndedNs);
  const uint64_t LatestNs =
      std::clamp(Own.SeenEndedNs - LifeNs, Own.CallStartNs, Own.CallEndNs);
  return std::clamp(Own.QueuedNs + OffsetNs, Own.CallStartNs, LatestNs) -
         Own.QueuedNs;
}

/// NVIDIA stamps a command that waits for a user event as queued only once that
/// event is set. This tells such a stamp from drift, so that it moves no
/// offset.
class LateStamps {
public:
  /// Whether the stamp lies after the call, even by the lowest possible offset.
  bool isLate(const CommandTimes &Own) {
    constexpr int64_t SlackNs = 100'000;
    // Clocks drift apart by far less than one part in a thousand.
    const int64_t DriftNs =
        std::abs(static_cast<int64_t>(Own.QueuedNs - KnownQueuedNs)) / 1000;
    const int64_t PastStartNs =
        static_cast<int64_t>(Own.QueuedNs + LowestOffsetNs - Own.CallStartNs) -
        DriftNs;
    if (KnownQueuedNs && PastStartNs > 0)
      return PastStartNs >
             static_cast<int64_t>(Own.CallEndNs - Own.CallStartNs) + SlackNs;
    KnownQueuedNs = Own.QueuedNs;
    LowestOffsetNs = Own.CallStartNs - Own.QueuedNs;
    return false;
  }

private:
  /// No command is queued before its call starts. This is the one that bounds
  /// the offset most closely.
  uint64_t KnownQueuedNs = 0;
  uint64_t LowestOffsetNs = 0;
};

} // namespace gpuinstr::opencl

#endif
