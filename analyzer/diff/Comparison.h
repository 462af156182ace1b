// What differs between two sides, beyond their noise.
#ifndef GPUINSTR_ANALYZER_DIFF_COMPARISON_H
#define GPUINSTR_ANALYZER_DIFF_COMPARISON_H

#include "diff/Side.h"

#include "llvm/Support/raw_ostream.h"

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
  Change Calls;
  Change Bytes;
  bool IsRegression = false;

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

struct Comparison {
  size_t RunsBefore;
  size_t RunsAfter;
  Gate Limit;
  Change DeviceNs;
  Change WallNs;
  bool TotalIsRegression = false;
  /// Regressions first, then by the size of the change.
  std::vector<LineChange> Lines;
  std::vector<std::string> Notes;

  bool fails() const;
};

Comparison compare(const Side &Before, const Side &After, const Gate &Limit);

/// Top is the most lines to show beyond the regressions; 0 for all.
void printDiffText(const Comparison &Found, size_t Top, llvm::raw_ostream &Out);
void printDiffMarkdown(const Comparison &Found, size_t Top,
                       llvm::raw_ostream &Out);
void printDiffJson(const Comparison &Found, llvm::raw_ostream &Out);

} // namespace gpuinstr

#endif
