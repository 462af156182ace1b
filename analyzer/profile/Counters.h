// The counters of a row, by the names in Metrics.def, Metrics.h,
// ProbeFigures.def and OpenCLFigures.def.
#ifndef GPUINSTR_ANALYZER_PROFILE_COUNTERS_H
#define GPUINSTR_ANALYZER_PROFILE_COUNTERS_H

#include "profile/Shape.h"

#include <algorithm>
#include <map>
#include <memory>
#include <string>

namespace gpuinstr {

/// One counter's values, over the launches that it was collected from.
struct CounterValues {
  std::string Unit;
  uint64_t Samples = 0;
  double Sum = 0;
  double Min = 0;
  double Max = 0;

  void add(const CounterValues &More);
  double mean() const { return Sum / std::max<double>(Samples, 1); }
};

struct Location;

struct Counters {
  using Sums = std::map<std::string, double, std::less<>>;

  /// The counters of the whole kernel, by name.
  std::map<std::string, CounterValues, std::less<>> Whole;
  /// The counters of each line of device code.
  std::map<const Location *, Sums> Lines;

  void add(const Counters &More);
  /// The whole kernel's value in an average launch. Here and below, CUDA's name
  /// for a figure also finds OpenCL's.
  std::optional<double> mean(std::string_view Name) const;
  /// One line's value in an average launch; 0 if the line lacks the counter.
  double mean(const Sums &Line, std::string_view Name) const;
  /// The names under which these have warps' and threads' instructions.
  std::string_view instructionsName() const;
  std::string_view threadInstructionsName() const;
  bool isOpenCL() const;
  /// The threads in a warp, or the work-items in a sub-group.
  double lanes() const;
  double sectorBytes() const;
  double banks() const;

private:
  std::string_view ownName(std::string_view Name) const;
};

/// The counters of launches of one kernel that had one shape and did the same
/// work, and so may be used together.
struct CounterSet : Counters {
  Shape Launch;
  /// Those of one launch; 0 if unknown.
  uint64_t Instructions = 0;
  uint64_t LaunchNs = 0;
  /// The device time of all the launches that are like these, counted or not.
  uint64_t HeldNs = 0;
  /// Equal for the sets of one process and call path.
  std::pair<const void *, uint32_t> Source;
  bool IsDebugBuild = false;
  /// Some of the counters that were asked for are missing.
  bool LacksPasses = false;
  /// The first release did not keep shapes apart, and these are of several.
  bool IsMixed = false;
  /// Kernel probes have counted, and not the hardware.
  bool IsFromProbes = false;
  /// The counts are scaled from a sample of the blocks.
  bool IsFromSomeBlocks = false;
  /// The launches did different work, so the counts fit no launch's time.
  bool HasVaried = false;

  /// Tells apart OpenCL kernels that have one name. It is null for CUDA.
  const Location *firstLine() const;
  const char *sourceName() const {
    return IsFromProbes ? "probes" : "hardware";
  }
};

using CounterSets = std::vector<std::shared_ptr<const CounterSet>>;

/// Joins the sets that are of the same shape and work. Those that hold the most
/// time come first.
std::vector<CounterSet> joinAlike(const CounterSets &Sets);
/// Of those, the first for each different kernel.
std::vector<CounterSet> mainOfEachKernel(const CounterSets &Sets);

} // namespace gpuinstr

#endif
