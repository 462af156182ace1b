// The hardware counters of a row, by the names in Metrics.def and Metrics.h.
#ifndef GPUINSTR_ANALYZER_PROFILE_COUNTERS_H
#define GPUINSTR_ANALYZER_PROFILE_COUNTERS_H

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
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
  /// The whole kernel's value in an average launch.
  std::optional<double> mean(std::string_view Name) const;
  /// One line's value in an average launch; 0 if the line lacks the counter.
  double mean(const Sums &Line, std::string_view Name) const;
};

} // namespace gpuinstr

#endif
