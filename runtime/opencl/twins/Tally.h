// Turns what a twin has written into its buffer into figures.
#ifndef GPUINSTR_RUNTIME_OPENCL_TWINS_TALLY_H
#define GPUINSTR_RUNTIME_OPENCL_TWINS_TALLY_H

#include "contract/OpenCLTwins.h"
#include "contract/Settings.h"

#include <map>

namespace gpuinstr::opencl {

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
  /// No counted work-item ran most of the operators and calls in the source.
  bool IsMostlyUnreached = false;
  /// Many of the sub-groups' runs are known only from their longest work-items.
  bool PartsLate = false;
};

/// The figures are scaled to all Items.
Tallied tally(const TwinResults &From, DeviceModel Model, uint64_t Items);

} // namespace gpuinstr::opencl

#endif
