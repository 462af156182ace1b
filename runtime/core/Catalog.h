// Gives each name, site, device, stream and operation an id, and writes it
// once. Takes a lock, so threads keep what they get. Id 0 means no room.
#ifndef GPUINSTR_RUNTIME_CORE_CATALOG_H
#define GPUINSTR_RUNTIME_CORE_CATALOG_H

#include "core/RecordWriter.h"

#include <unordered_map>

namespace gpuinstr {

class Catalog {
public:
  explicit Catalog(RecordingFile &File) : Writer(File) {}

  uint32_t string(std::string_view Text) {
    return intern<format::StringRecord>(Text);
  }
  uint32_t site(const char *Site);
  uint32_t path(const uint64_t *Frames, size_t Count);
  /// Past the limit, a new range counts as its parent.
  uint32_t range(uint32_t Name, uint32_t Parent);
  /// Says something in the report; once, however often it is called.
  void note(std::string_view Text) { intern<format::NoteRecord>(Text); }
  /// Also warns on standard error.
  GPUINSTR_SLOW_PATH void warnOnce(const std::string &Text);

  /// Past the limit an operation loses its path and stream, then its name.
  uint32_t operation(format::OperationRecord Operation);
  /// Past the limit, a device's new streams share one id.
  format::StreamRecord *newStream(uint32_t Device, format::StreamRole Role);

  /// Gives Value the next id of its kind. Null when there is no room.
  template <typename Record> Record *define(const Record &Value) {
    const std::lock_guard Guard(Lock);
    return defineLocked(Value, {});
  }

private:
  template <typename Record> uint32_t &lastId() {
    return LastIds[static_cast<size_t>(Record::Kind)];
  }

  template <typename Record>
  Record *defineLocked(Record Value, std::string_view Tail) {
    Value.Id = lastId<Record>() + 1;
    Record *Written = Writer.append(Value, Tail);
    if (Written)
      lastId<Record>() = Value.Id;
    return Written;
  }

  /// Writes Value unless an equal record, or Limit of its kind, are there.
  template <typename Record>
  uint32_t internLocked(const Record &Value, std::string_view Tail,
                        uint32_t Limit);
  template <typename Record> uint32_t intern(std::string_view Bytes);

  std::mutex Lock;
  RecordWriter Writer;
  std::array<uint32_t, 32> LastIds{};
  std::unordered_map<uint64_t, uint32_t> IdsByHash;
  std::unordered_map<uint32_t, format::StreamRecord *> OverflowByDevice;
};

} // namespace gpuinstr

#endif
