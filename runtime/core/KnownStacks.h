// Recognises a stack that has been unwound before, without unwinding it again.
//
// A walk depends only on the words that it reads from the stack, and each word
// decides where the next one is. So a stack that has the same words in the same
// places has the same callers. Comparing them in order reads nothing that the
// walk would not read.
#ifndef GPUINSTR_RUNTIME_CORE_KNOWNSTACKS_H
#define GPUINSTR_RUNTIME_CORE_KNOWNSTACKS_H

#include "core/Hash.h"
#include "core/HashCache.h"

namespace gpuinstr {

class KnownStacks {
public:
  struct Callers {
    const uintptr_t *Addresses = nullptr;
    size_t Depth = 0;
    uint64_t Hash = 0;
  };

  /// Base is where a walk would start. If Addresses is null in the result, the
  /// stack is new, and Key has become the one to add it under.
  Callers find(uint64_t &Key, const uintptr_t *Base);

  /// Call this for each word that the walk of a new stack reads, and then add.
  void noteRead(const uintptr_t *Base, const uintptr_t *Place, uintptr_t Word);
  void add(uint64_t Key, const Callers &Found);

private:
  /// A check has a word's value in these bits, and its place in the others.
  static constexpr unsigned ValueBits = 48;
  enum Field : uint8_t { CheckCount, Depth, Hash, Checks };

  /// Each stack is its fields, its checks and then its callers.
  std::vector<uintptr_t> Stored = {0};
  HashCache<uint32_t> Starts;
  std::vector<uintptr_t> NewChecks;
  bool CanBeAdded = false;
};

} // namespace gpuinstr

#endif
