#include "core/Ranges.h"

#include <algorithm>

namespace gpuinstr {

uint64_t StartedRanges::add(const OpenRange &Range) {
  // A program that never ends its ranges must not grow without bound.
  constexpr size_t MostOpen = 1024;
  const std::lock_guard Guard(Lock);
  if (ByHandle.size() == MostOpen)
    ByHandle.erase(ByHandle.begin());
  ByHandle[++LastHandle] = Range;
  Count = ByHandle.size();
  return LastHandle;
}

std::optional<OpenRange> StartedRanges::remove(uint64_t Handle) {
  const std::lock_guard Guard(Lock);
  const auto Entry = ByHandle.extract(Handle);
  Count = ByHandle.size();
  return Entry ? std::optional(Entry.mapped()) : std::nullopt;
}

uint32_t StartedRanges::currentAmongStarted(uint32_t Thread,
                                            const OpenRange *Pushed) {
  const std::lock_guard Guard(Lock);
  const auto Own =
      std::find_if(ByHandle.rbegin(), ByHandle.rend(), [&](const auto &Entry) {
        return Entry.second.Call.Thread == Thread;
      });
  if (Own != ByHandle.rend() &&
      (!Pushed || Own->second.StartNs >= Pushed->StartNs))
    return Own->second.Id;
  if (Pushed)
    return Pushed->Id;
  return ByHandle.empty() ? 0 : ByHandle.rbegin()->second.Id;
}

} // namespace gpuinstr
