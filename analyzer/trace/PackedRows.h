// Holds millions of similar rows of numbers in a few bytes each. A row is
// stored as a mask of the columns that differ from the row before, and the
// differences.
#ifndef GPUINSTR_ANALYZER_TRACE_PACKEDROWS_H
#define GPUINSTR_ANALYZER_TRACE_PACKEDROWS_H

#include "contract/RecordingTerms.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/LEB128.h"

#include <array>
#include <vector>

namespace gpuinstr {

template <size_t Columns> class PackedRows {
public:
  using Values = std::array<uint64_t, Columns>;

  PackedRows() = default;
  /// RowAt(I) gives the values of row I.
  template <typename Source> PackedRows(size_t Count, Source RowAt) {
    constexpr size_t LongestNumber = 10;
    std::vector<uint8_t> Packed;
    size_t Size = 0;
    Values Last{};
    for (size_t I = 0; I < Count; ++I) {
      if (Packed.size() < Size + LongestNumber * (Columns + 1))
        Packed.resize(2 * Size + LongestNumber * (Columns + 1));
      const Values Row = RowAt(I);
      uint64_t Changed = 0;
      for (size_t Column = 0; Column < Columns; ++Column)
        Changed |= uint64_t{Row[Column] != Last[Column]} << Column;
      Size += llvm::encodeULEB128(Changed, &Packed[Size]);
      for (; Changed; Changed &= Changed - 1) {
        const int Column = llvm::countr_zero(Changed);
        Size += llvm::encodeULEB128(
            format::zigzag(static_cast<int64_t>(Row[Column] - Last[Column])),
            &Packed[Size]);
      }
      Last = Row;
    }
    Bytes.assign(Packed.data(), Packed.data() + Size);
  }

  /// Reads the rows in order.
  class Reader {
  public:
    explicit Reader(const PackedRows &Rows)
        : At(Rows.Bytes.data()), End(At + Rows.Bytes.size()) {}

    /// Moves to the next row; false if there is none.
    bool advance() {
      if (At == End)
        return false;
      // Many readers may take turns, which the processor cannot foresee.
      __builtin_prefetch(At + std::min<ptrdiff_t>(End - At, 64));
      for (uint64_t Changed = number(); Changed; Changed &= Changed - 1)
        Current[llvm::countr_zero(Changed)] += format::unzigzag(number());
      return true;
    }
    const Values &row() const { return Current; }

  private:
    uint64_t number() {
      return *At < 0x80 ? *At++ : llvm::decodeULEB128AndIncUnsafe(At);
    }

    const uint8_t *At;
    const uint8_t *End;
    Values Current{};
  };

private:
  std::vector<uint8_t> Bytes;
};

} // namespace gpuinstr

#endif
