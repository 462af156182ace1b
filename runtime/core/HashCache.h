// Remembers values by their key's hash, in one flat array. For one thread.
#ifndef GPUINSTR_RUNTIME_CORE_HASHCACHE_H
#define GPUINSTR_RUNTIME_CORE_HASHCACHE_H

#include "core/HotPath.h"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpuinstr {

template <typename Value> class HashCache {
public:
  /// Calls Slowly for a hash that is new, or that has been forgotten. A result
  /// of 0 is a failure that may pass, and is not kept.
  template <typename LookUp> Value get(uint64_t Hash, LookUp Slowly) {
    Hash = Hash ? Hash : 1;
    const Entry &Known = placeOf(Hash);
    return Known.Hash == Hash ? Known.Found : add(Hash, Slowly);
  }

private:
  static constexpr size_t MostEntries = 1 << 14;

  struct Entry {
    uint64_t Hash;
    Value Found;
  };

  Entry &placeOf(uint64_t Hash) {
    for (size_t At = Hash >> 40;; ++At)
      if (Entry &Next = Entries[At & (Entries.size() - 1)];
          Next.Hash == Hash || !Next.Hash)
        return Next;
  }

  template <typename LookUp>
  GPUINSTR_SLOW_PATH Value add(uint64_t Hash, LookUp Slowly) {
    const Value Found = Slowly();
    if (!Found)
      return Found;
    if (Used == Entries.size() / 2)
      makeRoom();
    placeOf(Hash) = {Hash, Found};
    ++Used;
    return Found;
  }

  void makeRoom() {
    const bool Forgets = Entries.size() == MostEntries;
    std::vector<Entry> Old(Forgets ? MostEntries : 2 * Entries.size());
    Entries.swap(Old);
    Used = Forgets ? 0 : Used;
    for (const Entry &Next : Old)
      if (Next.Hash && !Forgets)
        placeOf(Next.Hash) = Next;
  }

  std::vector<Entry> Entries = std::vector<Entry>(16);
  size_t Used = 0;
};

} // namespace gpuinstr

#endif
