#include "recording/Durations.h"

#include "llvm/ADT/bit.h"

namespace gpuinstr {

void Durations::add(uint64_t StartNs, uint64_t Ns) {
  constexpr int KeptBits = 10;
  const int Dropped = std::max(llvm::bit_width(Ns) - KeptBits, 0);
  ++Calls[(Ns >> Dropped << Dropped) + (uint64_t{1} << Dropped) / 2];
  ++Count;
  First = std::min(First, {StartNs, Ns});
}

void Durations::add(const Durations &More) {
  for (const auto &[Ns, Number] : More.Calls)
    Calls[Ns] += Number;
  Count += More.Count;
  First = std::min(First, More.First);
}

uint64_t Durations::nsOfRank(uint64_t Rank) const {
  for (const auto &[Ns, Number] : Calls) {
    if (Rank < Number)
      return Ns;
    Rank -= Number;
  }
  return 0;
}

} // namespace gpuinstr
