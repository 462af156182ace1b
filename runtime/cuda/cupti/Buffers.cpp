#include "cuda/cupti/Buffers.h"

#include "core/Os.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace gpuinstr::cuda {
namespace {

constexpr size_t SmallestSize = size_t{4} << 10;
constexpr size_t LargestSize = size_t{1} << 20;

/// While the device is busy a buffer's last record is unfinished, so a flush
/// cannot return it until it is full. Each is therefore as large as its thread
/// fills in about one flush period.
size_t nextSize() {
  thread_local size_t Size = SmallestSize;
  thread_local uint64_t LentNs = 0;
  const uint64_t Now = os::monotonicNs();
  const uint64_t Paced =
      Size * FlushPeriodMs / (1 + (Now - LentNs) / 1'000'000) / 8 * 8;
  LentNs = Now;
  return Size = std::clamp<size_t>(Paced, SmallestSize,
                                   std::min(4 * Size, LargestSize));
}

} // namespace

uint8_t *Buffers::lend(size_t &Size) {
  Size = nextSize();
  uint8_t *Buffer = nullptr;
  if (const std::lock_guard Guard(Lock);
      Size == LargestSize && !Spare.empty()) {
    Buffer = Spare.back();
    Spare.pop_back();
  }
  if (!Buffer)
    Buffer = static_cast<uint8_t *>(std::calloc(Size, 1));
  if (Buffer)
    ++Lent;
  else
    Size = 0;
  return Buffer;
}

void Buffers::takeBack(uint8_t *Buffer, size_t Size) {
  if (Size == LargestSize) {
    std::memset(Buffer, 0, Size);
    if (const std::lock_guard Guard(Lock); Spare.size() < MostSpare)
      Spare.push_back(std::exchange(Buffer, nullptr));
  }
  std::free(Buffer);
  --Lent;
}

} // namespace gpuinstr::cuda
