// Chooses how many work-groups a twin samples, and lays out its buffer.
#ifndef GPUINSTR_RUNTIME_OPENCL_TWINS_PLAN_H
#define GPUINSTR_RUNTIME_OPENCL_TWINS_PLAN_H

#include "contract/OpenCLTwins.h"

#include <optional>

namespace gpuinstr::opencl {

/// The rows in the log of one group.
inline uint64_t rowsOf(const KernelTwin &Kernel) {
  return Kernel.Slots + 1 + 2 * Kernel.Counters.size();
}

inline uint64_t divideUp(uint64_t Count, uint64_t Each) {
  return (Count + Each - 1) / Each;
}

struct LaunchSize {
  uint64_t Items;
  /// The work-items in a group. If the driver chooses, the most that there can
  /// be.
  uint64_t GroupItems;
  bool IsGroupKnown;
};

/// Empty if the log of one group would be too large. On a CPU, each group that
/// counts adds to the time, so a small share of them is sampled.
std::optional<LaunchPlan> planLaunch(const KernelTwin &Kernel, LaunchSize Size,
                                     bool IsAnyGroupCheap);

} // namespace gpuinstr::opencl

#endif
