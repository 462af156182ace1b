// Relates an OpenCL device's clock to the host's, from the commands themselves.
// This needs no clGetDeviceAndHostTimer, and follows drift.
#ifndef GPUINSTR_RUNTIME_OPENCL_CLOCKOFFSET_H
#define GPUINSTR_RUNTIME_OPENCL_CLOCKOFFSET_H

#include <algorithm>
#include <cstdint>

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

} // namespace gpuinstr::opencl

#endif
