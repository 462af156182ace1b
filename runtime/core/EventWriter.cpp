#include "core/EventWriter.h"

#include <algorithm>

namespace gpuinstr {
namespace {

uint64_t step(uint64_t Value, uint64_t &Last) {
  const uint64_t Step = format::zigzag(static_cast<int64_t>(Value - Last));
  Last = Value;
  return Step;
}

} // namespace

EventWriter::EventWriter(RecordingFile &File, uint32_t Thread, uint64_t &Lost)
    : File(File), Lost(Lost), Thread(Thread),
      Enabled(File.mode() == format::Mode::Trace) {}

void EventWriter::write(format::EventKind Kind, uint64_t StartNs,
                        uint64_t Sequence,
                        std::initializer_list<uint64_t> Fields) {
  if (!Enabled)
    return;
  if (Room < LongestEvent && !makeRoom()) {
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
  Room -= End - Start;
  publish(Chunk->Used, Chunk->Used + (End - Start));
  fetchForWriting(End + 128);
}

bool EventWriter::makeRoom() {
  if (File.eventsStopped())
    return false;
  Chunk = File.nextEventChunk(Chunk, Thread);
  Room = Chunk ? Chunk->Size - sizeof *Chunk : 0;
  LastStartNs = LastSequence = 0;
  return Chunk != nullptr;
}

} // namespace gpuinstr
