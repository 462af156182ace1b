// Keys for the runtime's caches. Equal hashes are taken as equal keys: among a
// million keys the chance of one collision is under 1 in 30 million.
#ifndef GPUINSTR_RUNTIME_CORE_HASH_H
#define GPUINSTR_RUNTIME_CORE_HASH_H

#include <cstdint>
#include <cstring>
#include <string_view>

namespace gpuinstr {

constexpr uint64_t mixHash(uint64_t Hash, uint64_t Word) {
  Hash = (Hash ^ Word) * 0x9e3779b97f4a7c15ULL + 1;
  Hash ^= Hash >> 29;
  Hash *= 0xbf58476d1ce4e5b9ULL;
  return Hash ^ Hash >> 32;
}

inline uint64_t hashBytes(const void *Bytes, size_t Size, uint64_t Hash = 0) {
  const auto *Next = static_cast<const char *>(Bytes);
  Hash = mixHash(Hash, Size);
  for (; Size >= sizeof(uint64_t); Size -= sizeof(uint64_t)) {
    uint64_t Word = 0;
    std::memcpy(&Word, Next, sizeof Word);
    Hash = mixHash(Hash, Word);
    Next += sizeof Word;
  }
  if (Size == 0)
    return Hash;
  uint64_t Rest = 0;
  std::memcpy(&Rest, Next, Size);
  return mixHash(Hash, Rest);
}

inline uint64_t hashText(std::string_view Text) {
  return hashBytes(Text.data(), Text.size());
}

} // namespace gpuinstr

#endif
