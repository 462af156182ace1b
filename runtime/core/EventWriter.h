// Appends to the event log. Only the current chunk stays mapped, so memory is
// flat however long the run. One thread at a time may use a writer.
#ifndef GPUINSTR_RUNTIME_CORE_EVENTWRITER_H
#define GPUINSTR_RUNTIME_CORE_EVENTWRITER_H

#include "core/RecordingFile.h"

#include <utility>

namespace gpuinstr {

class EventWriter {
public:
  /// Lost counts the events for which there is no room.
  EventWriter(RecordingFile &File, uint32_t Thread, uint64_t &Lost);

  bool enabled() const { return Enabled; }

  /// Whether write can do without a new chunk.
  bool hasRoom() const {
    return !Enabled || Room >= LongestEvent || File.eventsStopped();
  }

  /// Fields are those from format::Duration on.
  template <typename... Words>
  void write(format::EventKind Kind, uint64_t StartNs, uint64_t Sequence,
             Words... Fields) {
    static_assert(format::Duration + sizeof...(Words) <=
                  format::CallFieldCount);
    if (!Enabled || (Room < LongestEvent && !makeRoom(StartNs)))
      return;
    // In locals, since a store of a byte could change any member.
    format::ChunkHeader &Into = *Chunk;
    const uint64_t Used = Into.Used;
    const uint64_t StartStep = step(StartNs, LastStartNs);
    const uint64_t SequenceStep = step(Sequence, LastSequence);
    uint8_t *const Start = reinterpret_cast<uint8_t *>(&Into + 1) + Used;
    uint8_t *Next = put(put(Start + EventHeaderSize, StartStep), SequenceStep);
    uint8_t *End = Next;
    ((Next = put(Next, Fields), End = Fields ? Next : End), ...);
    Start[0] = static_cast<uint8_t>(Kind);
    Start[1] = static_cast<uint8_t>(End - Start - EventHeaderSize);
    Room -= End - Start;
    publish(Into.Used, Used + (End - Start));
    fetchForWriting(End + 128);
  }

private:
  static constexpr size_t EventHeaderSize = 2;
  static constexpr size_t LongestField = 10;
  static constexpr size_t LongestEvent =
      EventHeaderSize + format::CallFieldCount * LongestField;

  static uint64_t step(uint64_t Value, uint64_t &Last) {
    return format::zigzag(
        static_cast<int64_t>(Value - std::exchange(Last, Value)));
  }

  static uint8_t *put(uint8_t *At, uint64_t Value) {
    for (; __builtin_expect(Value >= 0x80, 0); Value >>= 7)
      *At++ = static_cast<uint8_t>(Value | 0x80);
    *At = static_cast<uint8_t>(Value);
    return At + 1;
  }

  /// Counts the event that starts then as lost, if there is none.
  GPUINSTR_SLOW_PATH bool makeRoom(uint64_t StartNs);

  RecordingFile &File;
  uint64_t &Lost;
  const uint32_t Thread;
  const bool Enabled;
  format::ChunkHeader *Chunk = nullptr;
  size_t Room = 0;
  uint64_t LastStartNs = 0;
  uint64_t LastSequence = 0;
};

} // namespace gpuinstr

#endif
