// What one access of a sub-group asks of the memory.
#ifndef GPUINSTR_RUNTIME_OPENCL_TWINS_PATTERNS_H
#define GPUINSTR_RUNTIME_OPENCL_TWINS_PATTERNS_H

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpuinstr::opencl {

/// The work-items' addresses, of which each is used for Bytes bytes.
class Pattern {
public:
  Pattern(std::vector<uint32_t> Addresses, uint32_t Bytes);

  size_t differentAddresses() const { return Sorted.size(); }
  /// The aligned pieces of this size that are touched.
  uint64_t piecesOf(uint32_t Size) const;
  /// The most different words that one bank must give.
  uint64_t rounds(uint32_t Banks) const;

  static constexpr uint32_t BankBytes = 4;

private:
  template <typename Visitor>
  void forEachRun(uint32_t Size, Visitor Visit) const;

  std::vector<uint32_t> Sorted;
  uint32_t Bytes;
};

} // namespace gpuinstr::opencl

#endif
