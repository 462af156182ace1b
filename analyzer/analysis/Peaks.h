// The nominal arithmetic rates of NVIDIA's architectures.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_PEAKS_H
#define GPUINSTR_ANALYZER_ANALYSIS_PEAKS_H

#include <cstdint>

namespace gpuinstr {

/// The fused multiply-adds that one multiprocessor can do per cycle; 0 if
/// unknown.
struct MultiplyAdds {
  unsigned Single;
  unsigned Double;
};

constexpr MultiplyAdds multiplyAddsOf(uint32_t Architecture) {
  switch (Architecture) {
  case 75:
    return {64, 2};
  case 80:
    return {64, 32};
  case 90:
  case 100:
    return {128, 64};
  case 86:
  case 87:
  case 88:
  case 89:
  case 101: // CUDA 12's number for 110.
  case 103:
  case 110:
  case 120:
  case 121:
    return {128, 2};
  case 107:
    return {128, 0};
  default:
    return {0, 0};
  }
}

/// The same for its tensor cores, with dense 16-bit operands.
constexpr unsigned tensorMultiplyAddsOf(uint32_t Architecture) {
  switch (Architecture) {
  case 75:
  case 86:
  case 89:
    return 512;
  case 80:
    return 1024;
  case 90:
    return 2048;
  case 100:
    return 4096;
  default:
    return 0;
  }
}

} // namespace gpuinstr

#endif
