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
  /// Three times the median absolute deviation. One outlier among three runs
  /// does not inflate this measure.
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
  /// The figures that have the option InDiff, DeviceMaxNs and DeviceErrorNs.
  std::map<const Figure *, Series> Figures = {};
  /// See Subject::Label.
  std::string Label = {};

  /// Returns a figure's values. The series is empty if the line does not have
  /// the figure.
  const Series &of(const Figure &Which) const;
  const Series &of(FigureId Id) const { return of(figure(Id)); }
};

/// Why a run's times cannot be relied on.
struct Flaw {
  enum class Cause : uint8_t {
    DidNotFinish,
    IsDamaged,
    LacksDeviceTimes,
    IsBlind,
    IsEmpty
  };

  Cause Why;
  /// The run's folder, or its file if the user named one.
  std::string Path;
};

class Side {
public:
  /// Adds a run. Its lines are matched with those of the earlier runs, because
  /// they may have moved.
  void add(const Profile &Run, const std::string &Path);

  size_t runs() const { return WallNs.Values.size(); }
  /// Returns the lines, sorted by file and line number. A line has zeros for
  /// each run that lacks it.
  std::vector<const SideLine *> lines() const;

  Series WallNs;
  /// The flaw of the last run that has a flaw.
  std::optional<Flaw> Unreliable;
  /// Some run is blind or empty, so even a comparison without a limit would
  /// mislead.
  bool LacksWork = false;
  /// Some run has no device time for over 1% of its work.
  bool LacksTimes = false;

private:
  std::vector<SideLine> Lines;
};

/// The same call before and after. One pointer is null if the call appeared or
/// vanished.
using LinePair = std::pair<const SideLine *, const SideLine *>;
/// Pairs the lines of two sides, even if lines or the whole source tree have
/// moved.
std::vector<LinePair> matchLines(const Side &Before, const Side &After);

} // namespace gpuinstr

#endif
