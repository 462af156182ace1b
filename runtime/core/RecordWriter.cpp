#include "core/RecordWriter.h"

#include <algorithm>
#include <cstring>

namespace gpuinstr {

void *RecordWriter::appendBytes(format::RecordKind Kind, const void *Body,
                                size_t BodySize, std::string_view Tail) {
  constexpr size_t SmallestChunk = size_t{8} << 10;
  constexpr size_t LargestChunk = size_t{256} << 10;
  const size_t Size =
      (sizeof(format::RecordHeader) + BodySize + Tail.size() + 7) / 8 * 8;
  if (!Chunk || sizeof *Chunk + Chunk->Used + Size > Chunk->Size) {
    const size_t Grown =
        Chunk ? std::min(size_t{Chunk->Size} * 2, LargestChunk) : SmallestChunk;
    auto *New = File.newChunk(format::ChunkKind::Records,
                              std::max(Grown, sizeof *Chunk + Size), 0);
    if (!New)
      return nullptr;
    Chunk = New;
  }
  char *Start = reinterpret_cast<char *>(Chunk + 1) + Chunk->Used;
  new (Start) format::RecordHeader{static_cast<uint32_t>(Kind),
                                   static_cast<uint32_t>(Size)};
  char *Record = Start + sizeof(format::RecordHeader);
  std::memcpy(Record, Body, BodySize);
  std::copy(Tail.begin(), Tail.end(), Record + BodySize);
  publish(Chunk->Used, Chunk->Used + Size);
  return Record;
}

} // namespace gpuinstr
