#include "core/KnownStacks.h"

namespace gpuinstr {

// It reads other functions' frames, which sanitizers guard.
__attribute__((no_sanitize("address", "thread"))) KnownStacks::Callers
KnownStacks::find(uint64_t &Key, const uintptr_t *Base) {
  constexpr uintptr_t ValueMask = (uintptr_t{1} << ValueBits) - 1;
  constexpr unsigned MostTries = 16;
  NewChecks.clear();
  for (unsigned Try = 0; Try < MostTries; ++Try) {
    const uint32_t Start = Starts.get(Key, [] { return 0U; });
    CanBeAdded = !Start;
    if (!Start)
      break;
    const uintptr_t *Known = &Stored[Start];
    const uintptr_t *Next = Known + Checks;
    const uintptr_t *const End = Next + Known[CheckCount];
    while (Next != End && Base[*Next >> ValueBits] == (*Next & ValueMask))
      ++Next;
    if (Next == End)
      return {End, Known[Depth], Known[Hash]};
    // Stacks that start alike are told apart by the first word that differs.
    Key = mixHash(Key, Next - Known, Base[*Next >> ValueBits]);
  }
  return {};
}

void KnownStacks::noteRead(const uintptr_t *Base, const uintptr_t *Place,
                           uintptr_t Word) {
  const uintptr_t Bytes =
      reinterpret_cast<uintptr_t>(Place) - reinterpret_cast<uintptr_t>(Base);
  const uintptr_t Index = Bytes / sizeof Word;
  CanBeAdded &= Bytes % sizeof Word == 0 && !(Word >> ValueBits) &&
                !(Index >> (64 - ValueBits));
  if (CanBeAdded)
    NewChecks.push_back(Index << ValueBits | Word);
}

void KnownStacks::add(uint64_t Key, const Callers &Found) {
  constexpr size_t MostWords = 1 << 19;
  if (!CanBeAdded)
    return;
  if (Stored.size() > MostWords) {
    Stored.resize(1);
    Starts = {};
    return;
  }
  const auto Start = static_cast<uint32_t>(Stored.size());
  Stored.insert(Stored.end(), {NewChecks.size(), Found.Depth, Found.Hash});
  Stored.insert(Stored.end(), NewChecks.begin(), NewChecks.end());
  Stored.insert(Stored.end(), Found.Addresses, Found.Addresses + Found.Depth);
  Starts.get(Key, [Start] { return Start; });
}

} // namespace gpuinstr
