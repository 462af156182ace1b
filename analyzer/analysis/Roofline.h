// The data for a roofline plot: each kernel's arithmetic and memory traffic,
// with the peak rates of its device.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ROOFLINE_H
#define GPUINSTR_ANALYZER_ANALYSIS_ROOFLINE_H

#include "analysis/Kernels.h"

namespace gpuinstr {

/// The figures are those of an average launch. A peak is 0 if it is unknown.
struct RooflinePoint {
  Subject Of;
  /// Most of the kernel's arithmetic is in double precision. Operations counts
  /// only the precision that the kernel uses most.
  bool IsDouble;
  double Operations;
  double Bytes;
  double Ns;
  std::optional<Bound> Busiest;
  uint64_t PeakBytesPerSecond;
  double PeakOperationsPerSecond;
};

/// Returns a point for each kernel that has counters for duration, memory
/// traffic and floating-point operations.
std::vector<RooflinePoint> findRoofline(const Profile &Run);

} // namespace gpuinstr

#endif
