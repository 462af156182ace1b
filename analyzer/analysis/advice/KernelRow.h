// A kernel's launches at one line, with a simple model of what they cost.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ADVICE_KERNELROW_H
#define GPUINSTR_ANALYZER_ANALYSIS_ADVICE_KERNELROW_H

#include "profile/Totals.h"

namespace gpuinstr {

// The cycles that a multiprocessor at its full rate needs for one memory
// sector, one shared-memory wavefront and one instruction.
constexpr double CyclesPerSector = 2.5;
constexpr double CyclesPerWavefront = 1;
constexpr double CyclesPerInstruction = 0.25;

struct KernelRow : Row {
  /// Launches must have a shape and a successful call, on one model of device.
  explicit KernelRow(const Row &Launches);

  /// The shape that took the most time.
  Shape Launch;
  DeviceLimits Limits;
  /// The total time of the launches, including an estimate for those that
  /// collected counters instead of being timed.
  double Ns = 0;
  /// The fraction of Ns that was spent in launches with the shape Launch.
  double LaunchShare = 1;
  /// The mean time of one launch of that shape.
  double LaunchNs = 0;

  /// Converts cycles per launch into a total time for all the launches,
  /// assuming that the multiprocessors share the cycles equally.
  double nsOfCycles(double CyclesPerLaunch) const;
  /// The total time saved by removing this many cycles from each launch. The
  /// saving is capped, because the kernel still needs time for its necessary
  /// memory traffic and instructions.
  double savingOfCycles(double CyclesPerLaunch) const;
};

} // namespace gpuinstr

#endif
