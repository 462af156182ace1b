#ifndef GPUINSTR_ANALYZER_PROFILE_KEPTCALLS_H
#define GPUINSTR_ANALYZER_PROFILE_KEPTCALLS_H

#include "llvm/ADT/STLExtras.h"

#include <map>
#include <vector>

namespace gpuinstr {

/// The calls of one process that a filter by time has kept. Device work belongs
/// to the call that issued it.
class KeptCalls {
public:
  void add(uint32_t Thread, uint64_t Sequence) {
    std::vector<Run> &Own = Runs[Thread];
    if (!Own.empty() && Own.back().second + 1 == Sequence)
      Own.back().second = Sequence;
    else
      Own.emplace_back(Sequence, Sequence);
  }
  /// Call this after the last add.
  void finish() {
    for (auto &[Thread, Own] : Runs)
      llvm::sort(Own);
  }

  bool has(uint32_t Thread, uint64_t Sequence) const {
    const auto Own = Runs.find(Thread);
    if (Own == Runs.end())
      return false;
    const auto After =
        llvm::upper_bound(Own->second, Run(Sequence, UINT64_MAX));
    return After != Own->second.begin() && std::prev(After)->second >= Sequence;
  }

private:
  /// The first and the last of some consecutive sequence numbers.
  using Run = std::pair<uint64_t, uint64_t>;
  std::map<uint32_t, std::vector<Run>> Runs;
};

} // namespace gpuinstr

#endif
