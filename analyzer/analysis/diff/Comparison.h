// What differs between two sides, beyond their noise.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_DIFF_COMPARISON_H
#define GPUINSTR_ANALYZER_ANALYSIS_DIFF_COMPARISON_H

#include "analysis/diff/Side.h"

#include <cmath>

namespace gpuinstr {

/// Medians over each side's runs.
struct Change {
  double Before = 0;
  double After = 0;
  /// How far they may differ by chance.
  double Noise = 0;

  bool isReal() const { return std::abs(After - Before) > Noise; }
  bool exceeds(double Fraction) const {
    return isReal() && After > Before * (1 + Fraction);
  }
};

struct LineChange {
  const SideLine *Before;
  const SideLine *After;
  Change DeviceNs;
  Change HostNs;
  /// The other figures that have the option InDiff, in the table's order. They
  /// never fail a gate.
  std::map<const Figure *, Change> Others;
  bool IsRegression = false;

  const Change &calls() const { return Others.at(&figure(FigureId::Calls)); }
  const Change &bytes() const { return Others.at(&figure(FigureId::Bytes)); }
  const SideLine &latest() const { return After ? *After : *Before; }
  /// Device time, for a line that has any.
  const Change &time() const {
    return DeviceNs.Before + DeviceNs.After > 0 ? DeviceNs : HostNs;
  }
  /// "slower", "faster", "appeared", "vanished", "changed" or "same".
  const char *status() const;
};

struct Gate {
  /// Empty for no gate.
  std::optional<double> Fraction;
  bool WithHost = false;
};

/// From this many runs on each side, their spread tells the noise.
constexpr size_t EnoughRuns = 3;

struct Comparison {
  size_t RunsBefore;
  size_t RunsAfter;
  Gate Limit;
  Change DeviceNs;
  Change WallNs;
  bool TotalIsRegression = false;
  /// Regressions first, then by the size of the change.
  std::vector<LineChange> Lines;
  std::vector<Flaw> Flaws;
  /// Main lines whose device time is over the limit, but by less than its
  /// noise.
  size_t HiddenByNoise = 0;

  bool fails() const;
};

Comparison compare(const Side &Before, const Side &After, const Gate &Limit);

} // namespace gpuinstr

#endif
