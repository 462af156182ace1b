// Appends to the event log. Only the current chunk stays mapped, so memory is
// flat however long the run. One thread at a time may use a writer.
#ifndef GPUINSTR_RUNTIME_CORE_EVENTWRITER_H
#define GPUINSTR_RUNTIME_CORE_EVENTWRITER_H

#include "core/RecordingFile.h"

#include <initializer_list>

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
  void write(format::EventKind Kind, uint64_t StartNs, uint64_t Sequence,
             std::initializer_list<uint64_t> Fields);

private:
  static constexpr size_t EventHeaderSize = 2;
  static constexpr size_t LongestField = 10;
  static constexpr size_t LongestEvent =
      EventHeaderSize + format::WorkFieldCount * LongestField;

  GPUINSTR_SLOW_PATH bool makeRoom();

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
