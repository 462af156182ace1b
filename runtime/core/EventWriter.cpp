#include "core/EventWriter.h"

#include <algorithm>

namespace gpuinstr {
namespace {

constexpr size_t LongestField = 10;
constexpr size_t EventHeaderSize = 2;

uint64_t step(uint64_t Value, uint64_t &Last) {
  const uint64_t Step = format::zigzag(static_cast<int64_t>(Value - Last));
  Last = Value;
  return Step;
}

} // namespace

EventWriter::EventWriter(RecordingFile &File, uint32_t Thread, uint64_t &Lost)
    : File(File), Lost(Lost), Thread(Thread),
      Enabled(File.mode() == format::Mode::Trace) {}

void EventWriter::append(format::EventKind Kind, uint64_t StartNs,
                         uint64_t Sequence,
                         std::initializer_list<uint64_t> Fields) {
  if (!makeRoom(EventHeaderSize +
                (format::Duration + Fields.size()) * LongestField)) {
    File.noteMissingEvent(StartNs);
    ++Lost;
    return;
  }
  uint8_t *const Start = reinterpret_cast<uint8_t *>(Chunk + 1) + Chunk->Used;
  uint8_t *Next = Start + EventHeaderSize;
  uint8_t *End = Next;
  const auto Put = [&](uint64_t Value) {
    const bool Keep = Value != 0;
    for (; Value >= 0x80; Value >>= 7)
      *Next++ = static_cast<uint8_t>(Value | 0x80);
    *Next++ = static_cast<uint8_t>(Value);
    if (Keep)
      End = Next;
  };
  Put(step(StartNs, LastStartNs));
  Put(step(Sequence, LastSequence));
  for (const uint64_t Field : Fields)
    Put(Field);
  Start[0] = static_cast<uint8_t>(Kind);
  Start[1] = static_cast<uint8_t>(End - Start - EventHeaderSize);
  publish(Chunk->Used, Chunk->Used + (End - Start));
  // A store that misses the cache would stall the vendor's next atomic.
  __builtin_prefetch(End + 128, 1);
}

bool EventWriter::makeRoom(size_t Size) {
  constexpr size_t SmallestChunk = size_t{8} << 10;
  constexpr size_t LargestChunk = size_t{256} << 10;
  if (File.eventsStopped())
    return false;
  if (Chunk && sizeof *Chunk + Chunk->Used + Size <= Chunk->Size)
    return true;
  const size_t Grown =
      Chunk ? std::min(size_t{Chunk->Size} * 2, LargestChunk) : SmallestChunk;
  if (Chunk)
    os::unmap(Chunk, Chunk->Size);
  Chunk = File.newChunk(format::ChunkKind::Events, Grown, Thread);
  if (Chunk)
    os::prepareForWriting(Chunk, Chunk->Size);
  LastStartNs = LastSequence = 0;
  return Chunk != nullptr;
}

} // namespace gpuinstr
