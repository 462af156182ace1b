// A thread's memory of recent look-ups in a shared table of vendor handles.
#ifndef GPUINSTR_RUNTIME_CORE_HANDLECACHE_H
#define GPUINSTR_RUNTIME_CORE_HANDLECACHE_H

#include "core/Hash.h"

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
    Entry &Slot = Entries[mixHash(0, Handle) % Entries.size()];
    if (Slot.Handle != Handle || Slot.Epoch != Epoch)
      Slot = {Handle, Epoch, Slowly()};
    return Slot.Found;
  }

private:
  struct Entry {
    uint64_t Handle;
    uint64_t Epoch;
    Value Found;
  };
  std::array<Entry, 32> Entries{};
};

} // namespace gpuinstr

#endif
