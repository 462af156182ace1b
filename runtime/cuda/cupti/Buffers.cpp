#include "cuda/cupti/Buffers.h"

#include "core/Os.h"

#include <algorithm>
#include <cstring>

namespace gpuinstr::cuda {
namespace {

constexpr size_t MappingSize = size_t{8} << 20;
constexpr size_t BufferSize = MappingSize - sizeof(size_t);
constexpr size_t LargestRecord = 512;
constexpr size_t MostKept = 4;

/// How much of a buffer has been read. It stands before the part that CUPTI
/// gets.
size_t &bytesRead(uint8_t *Buffer) {
  return reinterpret_cast<size_t *>(Buffer)[-1];
}

} // namespace

uint8_t *Buffers::lend(size_t &Size) {
  const std::lock_guard Guard(Lock);
  Size = 0;
  if (Spare.empty()) {
    auto *Mapping = static_cast<uint8_t *>(os::mapZeros(MappingSize));
    if (!Mapping)
      return nullptr;
    Spare.push_back(Mapping + sizeof(size_t));
  }
  Lent.push_back(Spare.back());
  Spare.pop_back();
  LentCount = Lent.size();
  Size = BufferSize;
  return Lent.back();
}

bool Buffers::takeBack(uint8_t *Bytes, size_t Used) {
  const std::lock_guard Guard(Lock);
  const auto Own = std::find(Lent.begin(), Lent.end(), Bytes);
  if (Own == Lent.end())
    return true;
  Filled.push_back({Bytes, Used});
  Lent.erase(Own);
  LentCount = Lent.size();
  HasFilled.notify_one();
  return Filled.size() <= MostKept;
}

void Buffers::awaitFilled(uint64_t Ns) {
  std::unique_lock Guard(Lock);
  if (Filled.empty())
    HasFilled.wait_for(Guard, std::chrono::nanoseconds(Ns));
}

void Buffers::readFilled(LambdaRef<Unread> Read) {
  for (std::unique_lock Guard(Lock); !Filled.empty(); Guard.lock()) {
    const Unread Next = Filled.front();
    Filled.pop_front();
    Guard.unlock();
    const size_t Done = std::min(bytesRead(Next.Bytes), Next.Size);
    Read({Next.Bytes + Done, Next.Size - Done});
    recycle(Next);
  }
}

void Buffers::readLent(LambdaRef<Unread &> Read) {
  std::unique_lock Guard(Lock);
  const std::vector<uint8_t *> Held = Lent;
  Guard.unlock();
  for (uint8_t *Buffer : Held) {
    size_t &Done = bytesRead(Buffer);
    Unread Rest{Buffer + Done, BufferSize - Done};
    Read(Rest);
    Done += Rest.Size;
  }
}

void Buffers::recycle(Unread Buffer) {
  bytesRead(Buffer.Bytes) = 0;
  std::memset(Buffer.Bytes, 0,
              std::min(Buffer.Size + LargestRecord, BufferSize));
  if (const std::lock_guard Guard(Lock); Spare.size() < MostKept)
    return Spare.push_back(Buffer.Bytes);
  os::unmap(Buffer.Bytes - sizeof(size_t), MappingSize);
}

} // namespace gpuinstr::cuda
