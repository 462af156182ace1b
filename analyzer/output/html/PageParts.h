// The run's rows at their finest, from which the page adds up its tables again
// when the reader sets a filter.
#ifndef GPUINSTR_ANALYZER_OUTPUT_HTML_PAGEPARTS_H
#define GPUINSTR_ANALYZER_OUTPUT_HTML_PAGEPARTS_H

#include "profile/FunctionTree.h"
#include "profile/Grouping.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/JSON.h"

namespace gpuinstr {

class PageParts {
public:
  static constexpr std::array Groupings = {Grouping::Line, Grouping::Name,
                                           Grouping::Range, Grouping::Stream};

  explicit PageParts(const Profile &Run);

  const std::vector<Row> &table(Grouping By) const { return Tables.at(By); }
  /// The index of the table's row that contains this subject.
  std::optional<size_t> rowOf(const Subject &Of, Grouping By) const;
  /// Says where a subject belongs, as the type Keys in page/types.d.ts.
  llvm::json::Array keysOf(const Subject &Of) const;
  /// Returns a Part for each row of the profile.
  llvm::json::Array describe() const;

  const FunctionTree Tree;

private:
  const Profile &Run;
  std::map<Grouping, std::vector<Row>> Tables;
  std::map<Grouping, std::map<GroupKey, size_t>> Indices;
  llvm::DenseMap<const Origin *, uint32_t> Leaves;
  llvm::DenseMap<const Device *, size_t> Devices;
};

} // namespace gpuinstr

#endif
