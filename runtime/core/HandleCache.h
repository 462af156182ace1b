// A thread's memory of recent look-ups in a shared table of vendor handles.
#ifndef GPUINSTR_RUNTIME_CORE_HANDLECACHE_H
#define GPUINSTR_RUNTIME_CORE_HANDLECACHE_H

#include "core/Hash.h"
#include "core/HotPath.h"

#include <array>
#include <atomic>

namespace gpuinstr {

/// A table takes a new epoch whenever a handle changes its meaning. No two
/// tables share one, so a forked child's caches all miss.
inline uint64_t newEpoch() {
  static std::atomic<uint64_t> Last{0};
  return ++Last;
}

template <typename Value> class HandleCache {
public:
  template <typename LookUp>
  Value get(uint64_t Handle, uint64_t Epoch, LookUp Slowly) {
    Entry &Slot = Entries[slotOf<Bits>(Handle)];
    if (Slot.Handle != Handle || Slot.Epoch != Epoch)
      Slot = {Handle, Epoch, outOfLine(Slowly)};
    return Slot.Found;
  }

private:
  template <typename LookUp>
  GPUINSTR_SLOW_PATH static Value outOfLine(LookUp Slowly) {
    return Slowly();
  }

  struct Entry {
    uint64_t Handle;
    uint64_t Epoch;
    Value Found;
  };
  static constexpr unsigned Bits = 6;
  std::array<Entry, 1 << Bits> Entries{};
};

} // namespace gpuinstr

#endif
