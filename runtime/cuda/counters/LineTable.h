// The source lines of a cubin's instructions. CUPTI's own look-up gives only
// the innermost line, which for atomicAdd or __ldg is in a toolkit header.
#ifndef GPUINSTR_RUNTIME_CUDA_COUNTERS_LINETABLE_H
#define GPUINSTR_RUNTIME_CUDA_COUNTERS_LINETABLE_H

#include "cuda/counters/Cubin.h"

#include <map>

namespace gpuinstr::cuda {

class LineTable {
public:
  struct Place {
    std::string_view File;
    uint32_t Line;
  };

  /// Takes what it can, and keeps no reference to the code.
  explicit LineTable(const Cubin &Code);

  bool isEmpty() const { return Rows.empty(); }
  /// The instruction's line, then those that it was inlined at.
  std::vector<Place> find(const std::string &Function, uint64_t Offset) const;

private:
  /// A section, and an offset in it.
  using Address = std::pair<uint32_t, uint64_t>;
  static constexpr size_t None = SIZE_MAX;
  struct Row {
    size_t File;
    uint32_t Line;
    size_t Caller;
  };
  class Parser;

  std::vector<std::string> Files;
  std::vector<Row> Rows;
  /// Each row holds up to the next entry.
  std::map<Address, size_t> RowsByStart;
  std::map<std::string, Address> Functions;
};

} // namespace gpuinstr::cuda

#endif
