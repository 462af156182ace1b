// Appends records to chunks of its own. They stay mapped, so totals can be
// updated in place. One thread at a time may use a writer.
#ifndef GPUINSTR_RUNTIME_CORE_RECORDWRITER_H
#define GPUINSTR_RUNTIME_CORE_RECORDWRITER_H

#include "core/RecordingFile.h"

namespace gpuinstr {

class RecordWriter {
public:
  explicit RecordWriter(RecordingFile &File) : File(File) {}

  /// Returns the record's place in the file, or null when there is no room.
  template <typename Record>
  Record *append(const Record &Value, std::string_view Tail = {}) {
    return static_cast<Record *>(
        appendBytes(Record::Kind, &Value, sizeof Value, Tail));
  }

private:
  void *appendBytes(format::RecordKind Kind, const void *Body, size_t BodySize,
                    std::string_view Tail);

  RecordingFile &File;
  format::ChunkHeader *Chunk = nullptr;
};

} // namespace gpuinstr

#endif
