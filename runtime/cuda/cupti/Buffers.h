// The memory that CUPTI fills with records: lent, handed back full, read, and
// lent again.
//
// Buffers are large, because each change of buffer holds up a launch. While the
// device is busy, a buffer's last record is unfinished, and CUPTI keeps the
// buffer until it is full. Its finished records are therefore read in place.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_BUFFERS_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_BUFFERS_H

#include "core/LambdaRef.h"

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <vector>

namespace gpuinstr::cuda {

/// Bounds the device times that a crash can lose.
constexpr unsigned FlushPeriodMs = 250;

class Buffers {
public:
  /// Records that have not been read yet.
  struct Unread {
    uint8_t *Bytes;
    size_t Size;
  };

  /// All zeros; null, with a Size of 0, when there is no memory.
  uint8_t *lend(size_t &Size);
  bool anyLent() const { return LentCount != 0; }
  /// False when so many wait to be read that the caller should help.
  bool takeBack(uint8_t *Bytes, size_t Used);

  /// Returns when a buffer waits to be read, or after that long.
  void awaitFilled(uint64_t Ns);
  /// Ends the wait in awaitFilled, if one is under way.
  void wakeReader() { HasFilled.notify_one(); }

  // One thread at a time may use these two.
  void readFilled(LambdaRef<Unread> Read);
  /// Read shrinks the Size to what it has read.
  void readLent(LambdaRef<Unread &> Read);

private:
  void recycle(Unread Buffer);

  std::atomic<size_t> LentCount{0};
  std::mutex Lock;
  std::condition_variable HasFilled;
  std::vector<uint8_t *> Lent;
  std::deque<Unread> Filled;
  std::vector<uint8_t *> Spare;
};

} // namespace gpuinstr::cuda

#endif
