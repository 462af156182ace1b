// One side of a comparison: each line's figures, in each of its runs.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_DIFF_SIDE_H
#define GPUINSTR_ANALYZER_ANALYSIS_DIFF_SIDE_H

#include "profile/Figures.h"
#include "profile/Profile.h"

namespace gpuinstr {

/// One value for each run.
struct Series {
  std::vector<double> Values;

  double median() const;
  /// Three times the median distance from the median, which one odd run in
  /// three does not move.
  double spread() const;
};

struct SideLine {
  Location Where;
  unsigned Kind = 0;
  std::string Api;
  std::string Name;
  /// A gpuinstr_direction.
  uint8_t Direction = GPUINSTR_DIRECTION_NONE;
  bool IsEstimate = false;
  /// The figures that have the option InDiff, and DeviceMaxNs.
  std::map<const Figure *, Series> Figures = {};

  /// Empty for a line that is absent.
  const Series &of(const Figure &Which) const;
  const Series &of(FigureId Id) const { return of(figure(Id)); }
};

/// Why a run's times cannot be relied on.
struct Flaw {
  enum class Cause : uint8_t { DidNotFinish, LacksDeviceTimes };

  Cause Why;
  std::string Folder;
};

class Side {
public:
  /// Its lines may have moved since the runs before it.
  void add(const Profile &Run);

  size_t runs() const { return WallNs.Values.size(); }
  /// By file and line. A line that a run lacks has zeros for that run.
  std::vector<const SideLine *> lines() const;

  Series WallNs;
  /// Of the last run that has one.
  std::optional<Flaw> Unreliable;

private:
  std::vector<SideLine> Lines;
};

/// The same call before and after; one is null if it appeared or vanished.
using LinePair = std::pair<const SideLine *, const SideLine *>;
/// Lines may have moved, and the whole tree too.
std::vector<LinePair> matchLines(const Side &Before, const Side &After);

} // namespace gpuinstr

#endif
