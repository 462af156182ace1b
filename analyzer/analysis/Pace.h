// Follows a running program's lines from one reading of its totals to the next.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_PACE_H
#define GPUINSTR_ANALYZER_ANALYSIS_PACE_H

#include "profile/Profile.h"

namespace gpuinstr {

/// What the driver says of a GPU now. Each is empty if it does not know.
struct GpuState {
  const Device *Of;
  std::optional<double> MultiprocessorHz = {};
  std::optional<double> MemoryHz = {};
  std::optional<double> Watts = {};
  std::optional<double> LimitWatts = {};
  std::optional<double> Celsius = {};
  std::optional<bool> IsPowerLimited = {};
  std::optional<bool> IsHeatLimited = {};
};

struct Counted {
  uint64_t Calls = 0;
  uint64_t DeviceNs = 0;
  /// The calls whose time is in DeviceNs.
  uint64_t DeviceCalls = 0;
  uint64_t HostNs = 0;
  uint64_t Bytes = 0;
};

struct LinePace {
  Row Line;
  /// These never fall, though light mode's estimates may.
  Counted SoFar;
  /// Since the reading before, or since the program's start.
  Counted Lately;
};

struct Pace {
  /// In descending order of recent device time.
  std::vector<LinePace> Lines;
  uint64_t PeriodNs = 0;
  uint64_t DeviceNsLately = 0;
  bool IsFirst = false;
};

class PaceKeeper {
public:
  /// NowNs is on any steady clock. The result points into Run.
  Pace read(const Profile &Run, uint64_t NowNs);

private:
  /// By a line's place, kind and name, which outlast any one profile.
  using Key = std::tuple<std::string, unsigned, unsigned, std::string>;
  std::map<Key, Counted> Before;
  uint64_t BeforeNs = 0;
};

/// A line's source file, or failing that its program or library.
std::string fileOf(const Subject &Of);

} // namespace gpuinstr

#endif
