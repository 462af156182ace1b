// The memory that CUPTI fills with records: lent, handed back full, read, and
// lent again.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_BUFFERS_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_BUFFERS_H

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

namespace gpuinstr::cuda {

/// Bounds the device times that a crash can lose.
constexpr unsigned FlushPeriodMs = 250;

class Buffers {
public:
  struct Filled {
    uint8_t *Bytes;
    size_t Used;
  };

  /// All zeros; null, with a Size of 0, when there is no memory.
  uint8_t *lend(size_t &Size);
  bool anyLent() const { return Lent != 0; }
  /// False when so many wait to be read that the caller should help.
  bool takeBack(Filled Buffer, size_t Size);

  /// Returns when a buffer waits to be read, or after that long.
  void awaitFilled(unsigned Milliseconds);
  /// Ends the wait in awaitFilled, if one is under way.
  void wakeReader() { HasFilled.notify_one(); }
  std::optional<Filled> nextFilled();
  void recycle(Filled Buffer);

private:
  std::atomic<unsigned> Lent{0};
  std::mutex Lock;
  std::condition_variable HasFilled;
  std::deque<Filled> Unread;
  std::vector<uint8_t *> Spare;
  size_t NextSize = 0;
  uint64_t LastLentNs = 0;
};

} // namespace gpuinstr::cuda

#endif
