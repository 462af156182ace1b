// Appends to the event log. Only the current chunk stays mapped, so memory is
// flat however long the run. One thread at a time may use a writer.
#ifndef GPUINSTR_RUNTIME_CORE_EVENTWRITER_H
#define GPUINSTR_RUNTIME_CORE_EVENTWRITER_H

#include "core/RecordingFile.h"

#include <initializer_list>

namespace gpuinstr {

class EventWriter {
public:
  EventWriter(RecordingFile &File, uint32_t Thread);

  bool enabled() const { return Enabled; }

  /// Fields are those from format::Duration on.
  void write(format::EventKind Kind, uint64_t StartNs, uint64_t Sequence,
             std::initializer_list<uint64_t> Fields);

private:
  bool makeRoom(size_t Size);

  RecordingFile &File;
  const uint32_t Thread;
  const bool Enabled;
  format::ChunkHeader *Chunk = nullptr;
  uint64_t LastStartNs = 0;
  uint64_t LastSequence = 0;
};

} // namespace gpuinstr

#endif
