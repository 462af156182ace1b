// Splits the time of a helper's line among the lines that call the helper.
#ifndef GPUINSTR_ANALYZER_PROFILE_CALLERS_H
#define GPUINSTR_ANALYZER_PROFILE_CALLERS_H

#include "profile/Grouping.h"

#include "llvm/ADT/DenseMap.h"

namespace gpuinstr {

/// An entry of a list in which each caller is followed by its own callers.
struct CallerShare {
  /// Null for work whose call path ends sooner, and for Others.
  const Location *At;
  Cost Own;
  /// 1 at the first level where the call paths differ, and 2 at the next.
  unsigned Level;
  /// The number of small callers that this entry stands for, or 0.
  size_t Others = 0;
};

enum class TimeOn : uint8_t { Device, Host };

/// A row of a table that ranks lines by time.
struct RankedLine {
  Row Whole;
  /// Above 1 if the row gathers the kernels that a library chose for one line.
  /// Whole then has the subject of the longest-running of them.
  size_t Kernels;
  /// Empty unless the line matters, and is reached from several places.
  std::vector<CallerShare> Callers;
  /// Set if other callers use the row's line too, but only this one leads to
  /// the row. It then tells the reader more than the line does.
  const Location *SoleCaller = nullptr;
};

class CallerSplits {
public:
  explicit CallerSplits(const Profile &Run);

  /// All the callers of a row of Grouping::Line, most time first. The list is
  /// empty if the row's line is always reached in the same way.
  std::vector<CallerShare> callersOf(const Subject &Line) const;
  /// Orders rows of Grouping::Line by time, and gives the main callers of each.
  std::vector<RankedLine> ranked(const std::vector<const Row *> &Lines,
                                 TimeOn Side) const;

private:
  std::vector<CallerShare> split(const std::vector<const Subject *> &Lines,
                                 TimeOn Side) const;

  const Profile &Run;
  std::map<GroupKey, std::vector<const Row *>> RowsByLine;
  /// For each Location::SameLine whose call paths differ, the number of callers
  /// that they have in common.
  llvm::DenseMap<const Location *, size_t> SharedCallers;
};

} // namespace gpuinstr

#endif
