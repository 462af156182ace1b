// Keys for the runtime's caches. Equal hashes are taken as equal keys: among a
// million keys the chance of one collision is about 1 in 30 million.
#ifndef GPUINSTR_RUNTIME_CORE_HASH_H
#define GPUINSTR_RUNTIME_CORE_HASH_H

#include <cstdint>
#include <cstring>
#include <string_view>

namespace gpuinstr {

/// One wide multiplication takes in two words.
constexpr uint64_t mixHash(uint64_t Hash, uint64_t First, uint64_t Second = 0) {
  const auto Product = static_cast<__uint128_t>(First ^ 0x9e3779b97f4a7c15ULL) *
                       (Second ^ Hash ^ 0xbf58476d1ce4e5b9ULL);
  return static_cast<uint64_t>(Product) ^ static_cast<uint64_t>(Product >> 64);
}

/// Cheaper, for a short run of words that differ in their low halves.
constexpr uint64_t chainHash(uint64_t Hash, uint64_t Word) {
  return Hash * 0xd1342543de82ef95ULL + Word;
}

/// Likewise, but no word waits for the one before. The top bits are the best.
template <typename... Words> constexpr uint64_t sumHash(Words... Given) {
  uint64_t Factor = 1;
  uint64_t Sum = 0;
  ((Sum += (Factor *= 0x9e3779b97f4a7c15ULL) * Given), ...);
  return Sum;
}

/// A place among 2 to the power Bits, for an address or a small number.
template <unsigned Bits> constexpr size_t slotOf(uint64_t Handle) {
  return Handle * 0x9e3779b97f4a7c15ULL >> (64 - Bits);
}

inline uint64_t hashBytes(const void *Bytes, size_t Size, uint64_t Hash = 0) {
  const auto *Next = static_cast<const char *>(Bytes);
  const auto Word = [&](size_t Length) {
    uint64_t Value = 0;
    std::memcpy(&Value, Next, Length);
    Next += Length;
    Size -= Length;
    return Value;
  };
  // Mixed first, or a seed and a second word that differ alike would cancel.
  Hash = mixHash(Hash, Size);
  while (Size >= 2 * sizeof Hash) {
    const uint64_t First = Word(sizeof Hash);
    Hash = mixHash(Hash, First, Word(sizeof Hash));
  }
  if (Size >= sizeof Hash)
    Hash = mixHash(Hash, Word(sizeof Hash));
  return Size ? mixHash(Hash, Word(Size)) : Hash;
}

inline uint64_t hashText(std::string_view Text) {
  return hashBytes(Text.data(), Text.size());
}

} // namespace gpuinstr

#endif
