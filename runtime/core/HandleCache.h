// A thread's memory of recent look-ups in a shared table of vendor handles.
#ifndef GPUINSTR_RUNTIME_CORE_HANDLECACHE_H
#define GPUINSTR_RUNTIME_CORE_HANDLECACHE_H

#include "core/Hash.h"
#include "core/HotPath.h"
#include "core/ThreadMemory.h"

#include <array>
#include <atomic>
#include <new>

namespace gpuinstr {

/// A table takes a new epoch whenever a handle changes its meaning. No two
/// tables share one, so a forked child's caches all miss.
inline uint64_t newEpoch() {
  static std::atomic<uint64_t> Last{0};
  return ++Last;
}

/// It is one pointer until a thread fills it, and again once that thread ends.
/// So it must not be moved, or destroyed before then.
template <typename Value> class HandleCache {
public:
  template <typename LookUp>
  Value get(uint64_t Handle, uint64_t Epoch, LookUp Slowly) {
    if (Filled)
      if (const Entry &Slot = Filled->Entries[slotOf<Bits>(Handle)];
          Slot.Handle == Handle && Slot.Epoch == Epoch)
        return Slot.Found;
    return add(Handle, Epoch, Slowly);
  }

private:
  static constexpr unsigned Bits = 6;

  struct Entry {
    uint64_t Handle;
    uint64_t Epoch;
    Value Found;
  };
  struct Table final : ThreadMemory {
    explicit Table(HandleCache &Owner) : Owner(Owner) {}
    ~Table() override { Owner.Filled = nullptr; }

    HandleCache &Owner;
    std::array<Entry, 1 << Bits> Entries{};
  };

  template <typename LookUp>
  GPUINSTR_SLOW_PATH Value add(uint64_t Handle, uint64_t Epoch, LookUp Slowly) {
    const Value Found = Slowly();
    if (!Filled)
      Filled = new (std::nothrow) Table(*this);
    if (Filled)
      Filled->Entries[slotOf<Bits>(Handle)] = {Handle, Epoch, Found};
    return Found;
  }

  Table *Filled = nullptr;
};

} // namespace gpuinstr

#endif
