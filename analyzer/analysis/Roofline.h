// Each counted kernel's arithmetic and memory traffic, beside its device's
// peaks.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ROOFLINE_H
#define GPUINSTR_ANALYZER_ANALYSIS_ROOFLINE_H

#include "analysis/Kernels.h"

namespace gpuinstr {

/// The figures are those of an average launch. A peak is 0 if it is unknown.
struct RooflinePoint {
  Subject Of;
  /// Most of its arithmetic is in double precision, and only that is counted.
  bool IsDouble;
  double Operations;
  double Bytes;
  double Ns;
  std::optional<Bound> Busiest;
  uint64_t PeakBytesPerSecond;
  double PeakOperationsPerSecond;
};

/// For the kernels that have the counters which it needs.
std::vector<RooflinePoint> findRoofline(const Profile &Run);

} // namespace gpuinstr

#endif
