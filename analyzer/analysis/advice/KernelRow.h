// A kernel's launches at one line, with a simple model of what they cost.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ADVICE_KERNELROW_H
#define GPUINSTR_ANALYZER_ANALYSIS_ADVICE_KERNELROW_H

#include "profile/Totals.h"

namespace gpuinstr {

// The cycles that a multiprocessor needs for each of these, at its full rate.
constexpr double CyclesPerSector = 2.5;
constexpr double CyclesPerWavefront = 1;
constexpr double CyclesPerInstruction = 0.25;

struct KernelRow : Row {
  /// Launches must have a shape and a successful call, on one model of device.
  explicit KernelRow(const Row &Launches);

  /// The shape that took the most time.
  Shape Launch;
  DeviceLimits Limits;
  /// The time of all the launches, with an estimate for those that gave
  /// counters.
  double Ns = 0;
  /// The part of Ns that belongs to Launch.
  double LaunchShare = 1;
  /// The mean time of one launch of that shape.
  double LaunchNs = 0;

  /// The time that these cycles take in all the launches, if every
  /// multiprocessor does an equal part.
  double nsOfCycles(double CyclesPerLaunch) const;
  /// The time saved if each launch is spared these cycles. No kernel gets below
  /// the time that its necessary traffic and instructions take.
  double savingOfCycles(double CyclesPerLaunch) const;
};

} // namespace gpuinstr

#endif
