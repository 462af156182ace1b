// While the device is busy a buffer's last record is unfinished, so a flush
// cannot return it until it is full. Only as much of one is lent, therefore, as
// fills in about a flush period.
#include "cuda/cupti/Buffers.h"

#include "core/Os.h"

#include <algorithm>
#include <cstring>

namespace gpuinstr::cuda {
namespace {

constexpr size_t MappingSize = size_t{1} << 20;
constexpr size_t SmallestSize = size_t{4} << 10;
/// The time at which it was lent stands before the part that CUPTI gets.
constexpr size_t StampSize = 8;
constexpr size_t LargestSize = MappingSize - StampSize;
constexpr size_t LargestRecord = 512;
constexpr size_t MostKept = 8;
constexpr uint64_t FlushPeriodNs = FlushPeriodMs * uint64_t{1'000'000};

} // namespace

uint8_t *Buffers::lend(size_t &Size) {
  const uint64_t Now = os::monotonicNs();
  uint8_t *Mapping = nullptr;
  {
    const std::lock_guard Guard(Lock);
    if (Now < LastLentNs + FlushPeriodNs / 4)
      NextSize *= 2;
    LastLentNs = Now;
    Size = NextSize = std::clamp(NextSize, SmallestSize, LargestSize);
    if (!Spare.empty()) {
      Mapping = Spare.back();
      Spare.pop_back();
    }
  }
  if (!Mapping)
    Mapping = static_cast<uint8_t *>(os::mapZeros(MappingSize));
  if (!Mapping) {
    Size = 0;
    return nullptr;
  }
  std::memcpy(Mapping, &Now, StampSize);
  ++Lent;
  return Mapping + StampSize;
}

bool Buffers::takeBack(Filled Buffer, size_t Size) {
  uint64_t LentNs = 0;
  std::memcpy(&LentNs, Buffer.Bytes - StampSize, StampSize);
  const uint64_t AgeNs = os::monotonicNs() - LentNs;
  const std::lock_guard Guard(Lock);
  if (Buffer.Used + LargestRecord > Size && AgeNs > 2 * FlushPeriodNs)
    NextSize = std::min(NextSize, Size * FlushPeriodNs / AgeNs / 8 * 8);
  Unread.push_back(Buffer);
  --Lent;
  HasFilled.notify_one();
  return Unread.size() <= MostKept;
}

void Buffers::awaitFilled(unsigned Milliseconds) {
  std::unique_lock Guard(Lock);
  if (Unread.empty())
    HasFilled.wait_for(Guard, std::chrono::milliseconds(Milliseconds));
}

std::optional<Buffers::Filled> Buffers::nextFilled() {
  const std::lock_guard Guard(Lock);
  if (Unread.empty())
    return std::nullopt;
  const Filled Next = Unread.front();
  Unread.pop_front();
  return Next;
}

void Buffers::recycle(Filled Buffer) {
  uint8_t *Mapping = Buffer.Bytes - StampSize;
  std::memset(Buffer.Bytes, 0,
              std::min(Buffer.Used + LargestRecord, LargestSize));
  if (const std::lock_guard Guard(Lock); Spare.size() < MostKept)
    return Spare.push_back(Mapping);
  os::unmap(Mapping, MappingSize);
}

} // namespace gpuinstr::cuda
