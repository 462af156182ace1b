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

  /// Fields are those from format::Duration on.
  void write(format::EventKind Kind, uint64_t StartNs, uint64_t Sequence,
             std::initializer_list<uint64_t> Fields) {
    if (Enabled)
      append(Kind, StartNs, Sequence, Fields);
  }

private:
  GPUINSTR_SIDE_PATH void append(format::EventKind Kind, uint64_t StartNs,
                                 uint64_t Sequence,
                                 std::initializer_list<uint64_t> Fields);
  bool makeRoom(size_t Size);

  RecordingFile &File;
  uint64_t &Lost;
  const uint32_t Thread;
  const bool Enabled;
  format::ChunkHeader *Chunk = nullptr;
  uint64_t LastStartNs = 0;
  uint64_t LastSequence = 0;
};

} // namespace gpuinstr

#endif
