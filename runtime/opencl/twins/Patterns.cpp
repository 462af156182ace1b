#include "opencl/twins/Patterns.h"

#include <algorithm>

namespace gpuinstr::opencl {

Pattern::Pattern(std::vector<uint32_t> Addresses, uint32_t Bytes)
    : Sorted(std::move(Addresses)), Bytes(Bytes) {
  std::sort(Sorted.begin(), Sorted.end());
  Sorted.erase(std::unique(Sorted.begin(), Sorted.end()), Sorted.end());
}

/// Calls Visit with the bounds of runs of pieces, so that each is in one run.
template <typename Visitor>
void Pattern::forEachRun(uint32_t Size, Visitor Visit) const {
  uint64_t Done = 0;
  for (const uint64_t Address : Sorted) {
    const uint64_t End = (Address + Bytes + Size - 1) / Size;
    Visit(std::max(Address / Size, Done), End);
    Done = End;
  }
}

uint64_t Pattern::piecesOf(uint32_t Size) const {
  uint64_t Count = 0;
  forEachRun(Size, [&](uint64_t Begin, uint64_t End) { Count += End - Begin; });
  return Count;
}

uint64_t Pattern::rounds(uint32_t Banks) const {
  std::vector<uint64_t> Words(Banks);
  forEachRun(BankBytes, [&](uint64_t Begin, uint64_t End) {
    for (; Begin < End; ++Begin)
      ++Words[Begin % Banks];
  });
  return *std::max_element(Words.begin(), Words.end());
}

} // namespace gpuinstr::opencl
