// The median of the latest few values, for times that have outliers.
#ifndef GPUINSTR_RUNTIME_CORE_RECENTMEDIAN_H
#define GPUINSTR_RUNTIME_CORE_RECENTMEDIAN_H

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

namespace gpuinstr {

class RecentMedian {
public:
  void add(uint64_t Value) {
    Recent[Count++ % Recent.size()] = Value;
    auto Sorted = Recent;
    const size_t Held = std::min(Count, Recent.size());
    std::sort(Sorted.begin(), Sorted.begin() + Held);
    Median = Sorted[(Held - 1) / 2];
  }
  std::optional<uint64_t> get() const { return Median; }

private:
  std::array<uint64_t, 15> Recent{};
  size_t Count = 0;
  std::optional<uint64_t> Median;
};

} // namespace gpuinstr

#endif
