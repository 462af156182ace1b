// The times of single calls, which only events can give.
#ifndef GPUINSTR_ANALYZER_RECORDING_DURATIONS_H
#define GPUINSTR_ANALYZER_RECORDING_DURATIONS_H

#include <cstdint>
#include <map>
#include <optional>

namespace gpuinstr {

/// A histogram so fine that a percentile is within 0.1% of the true one.
class Durations {
public:
  void add(uint64_t StartNs, uint64_t Ns);
  void add(const Durations &More);

  uint64_t count() const { return Count; }
  /// The duration of the call that started first.
  std::optional<uint64_t> firstNs() const {
    return Count ? std::optional(First.second) : std::nullopt;
  }
  /// The duration with this rank, from 0 for the shortest to count() - 1.
  uint64_t nsOfRank(uint64_t Rank) const;

private:
  /// How many calls took each rounded time.
  std::map<uint64_t, uint64_t> Calls;
  uint64_t Count = 0;
  /// A start and a duration.
  std::pair<uint64_t, uint64_t> First{UINT64_MAX, 0};
};

} // namespace gpuinstr

#endif
