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
  ++Version;
  return LastHandle;
}

std::optional<OpenRange> StartedRanges::remove(uint64_t Handle) {
  const std::lock_guard Guard(Lock);
  const auto Entry = ByHandle.extract(Handle);
  ++Version;
  return Entry ? std::optional(Entry.mapped()) : std::nullopt;
}

StartedRanges::Newest StartedRanges::newest(uint32_t Thread) {
  const std::lock_guard Guard(Lock);
  const auto Own =
      std::find_if(ByHandle.rbegin(), ByHandle.rend(), [&](const auto &Entry) {
        return Entry.second.Call.Thread == Thread;
      });
  return {Own == ByHandle.rend() ? OpenRange() : Own->second,
          ByHandle.empty() ? 0 : ByHandle.rbegin()->second.Id};
}

void ThreadRanges::push(const OpenRange &Range) {
  if (!isFull())
    Pushed.push_back(Range);
  else
    ++UntrackedPushes;
}

std::optional<OpenRange> ThreadRanges::pop(const void *Domain) {
  if (UntrackedPushes) {
    --UntrackedPushes;
    return OpenRange();
  }
  const auto Innermost =
      std::find_if(Pushed.rbegin(), Pushed.rend(),
                   [&](const OpenRange &R) { return R.Domain == Domain; });
  if (Innermost == Pushed.rend())
    return std::nullopt;
  const OpenRange Popped = *Innermost;
  Pushed.erase(std::next(Innermost).base());
  return Popped;
}

void ThreadRanges::clear() {
  Pushed.clear();
  UntrackedPushes = 0;
}

} // namespace gpuinstr
