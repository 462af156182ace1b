// Plans a twin's buffer, and turns what the twin has written there into
// figures.
#ifndef GPUINSTR_RUNTIME_OPENCL_TWINS_TALLY_H
#define GPUINSTR_RUNTIME_OPENCL_TWINS_TALLY_H

#include "contract/OpenCLTwins.h"
#include "contract/Settings.h"

#include <map>

namespace gpuinstr::opencl {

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

struct TwinResults {
  const TwinProgram &Program;
  const KernelTwin &Kernel;
  LaunchPlan Plan;
  const std::vector<uint32_t> &Buffer;
  bool CountsAllGroups;
};

constexpr uint32_t WholeKernel = UINT32_MAX;
/// By the index of a place, or WholeKernel, which has every figure.
using FigureSums = std::map<std::pair<uint32_t, Figure>, double>;

struct Tallied {
  /// Empty if no work-item has counted.
  FigureSums Sums;
  /// Some sampled group did far more work than the average one.
  bool IsUneven = false;
};

/// The figures are scaled to all Items.
Tallied tally(const TwinResults &From, DeviceModel Model, uint64_t Items);

} // namespace gpuinstr::opencl

#endif
