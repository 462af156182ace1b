// The data for a roofline plot: each kernel's arithmetic and memory traffic,
// with the peak rates of its device.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ROOFLINE_H
#define GPUINSTR_ANALYZER_ANALYSIS_ROOFLINE_H

#include "analysis/Kernels.h"

namespace gpuinstr {

/// The figures are those of an average launch. A peak is 0 if it is unknown.
struct RooflinePoint {
  Subject Of;
  /// The kind of arithmetic that the kernel does most, and that Operations
  /// counts. Tensor operations are worked out from how busy the tensor cores
  /// were, as if they had 16-bit operands.
  enum class Arithmetic : uint8_t { Single, Double, Tensor } Mostly;
  double Operations;
  double Bytes;
  double Ns;
  std::optional<Bound> Busiest;
  uint64_t PeakBytesPerSecond;
  /// Indexed by Arithmetic.
  std::array<double, 3> PeakOperationsPerSecond;
  /// Bytes are then those that the kernel asks for, which caches may serve.
  bool IsFromProbes;
};

/// Returns a point for each kernel that has counters for duration, memory
/// traffic and floating-point operations.
std::vector<RooflinePoint> findRoofline(const Profile &Run);

} // namespace gpuinstr

#endif
