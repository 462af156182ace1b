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
  /// The variance of the work that the sample gives, over that work's square.
  double RelativeVariance = 0;
  /// The sampled groups' work differs much.
  bool IsUneven = false;
  /// No counted work-item ran most of the operators and calls in the source.
  bool IsMostlyUnreached = false;
  /// The work-items' counts show that the logged rounds of a loop are not like
  /// the rest.
  bool HasOtherLateRounds = false;
};

/// The figures are scaled to all Items.
Tallied tally(const TwinResults &From, DeviceModel Model, uint64_t Items);

} // namespace gpuinstr::opencl

#endif
