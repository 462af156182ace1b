// The memory that CUPTI fills with records.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_BUFFERS_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_BUFFERS_H

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

namespace gpuinstr::cuda {

/// Bounds the device times that a crash can lose.
constexpr unsigned FlushPeriodMs = 250;

class Buffers {
public:
  Buffers() { Spare.reserve(MostSpare); }

  /// All zeros; null, with a Size of 0, when there is no memory.
  uint8_t *lend(size_t &Size);
  void takeBack(uint8_t *Buffer, size_t Size);
  bool any() const { return Lent != 0; }

private:
  static constexpr size_t MostSpare = 16;

  std::atomic<unsigned> Lent{0};
  std::mutex Lock;
  /// All of the largest size.
  std::vector<uint8_t *> Spare;
};

} // namespace gpuinstr::cuda

#endif
