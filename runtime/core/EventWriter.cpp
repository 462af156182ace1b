#include "core/EventWriter.h"

namespace gpuinstr {

EventWriter::EventWriter(RecordingFile &File, uint32_t Thread, uint64_t &Lost)
    : File(File), Lost(Lost), Thread(Thread),
      Enabled(File.mode() == format::Mode::Trace) {}

bool EventWriter::makeRoom(uint64_t StartNs) {
  if (!File.eventsStopped()) {
    Chunk = File.nextEventChunk(Chunk, Thread);
    Room = Chunk ? Chunk->Size - sizeof *Chunk : 0;
    LastStartNs = LastSequence = 0;
    if (Chunk)
      return true;
  }
  File.noteMissingEvent(StartNs);
  ++Lost;
  return false;
}

} // namespace gpuinstr
