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
  uint32_t sourceText(std::string_view Text) {
    return intern<format::SourceTextRecord>(Text);
  }
  uint32_t site(const char *Site);
  uint32_t path(const uint64_t *Frames, size_t Count);

  struct NamedRange {
    uint32_t Id = 0;
    uint32_t Name = 0;
    /// The name is a pattern: see contract/RangeNames.h.
    bool IsPattern = false;

    explicit operator bool() const { return Id != 0; }
  };
  /// Past the limit, a new range has the id 0, and its name is not kept.
  NamedRange range(std::string_view Name, uint32_t Parent);

  /// Says at the top of the report that something is missing; once.
  void gap(format::GapCause Cause, std::string_view Text);
  /// Says something in the report; once, however often it is called.
  void note(std::string_view Text) { intern<format::NoteRecord>(Text); }
  /// Also warns on standard error.
  GPUINSTR_SLOW_PATH void warnOnce(const std::string &Text);

  /// Past the limit an operation loses its path and stream, then its name.
  uint32_t operation(format::OperationRecord Operation);
  /// A copy without the id, to make a related operation from.
  format::OperationRecord operationWithId(uint32_t Id);
  /// Past the limit, a device's new streams share one id.
  format::StreamRecord *newStream(uint32_t Device, format::StreamRole Role);

  void nameStream(format::StreamRecord &Stream, std::string_view Name);
  void nameThread(uint64_t SystemId, std::string_view Name);

  /// Gives Value the next id of its kind. Null when there is no room.
  template <typename Record> Record *define(const Record &Value) {
    const std::lock_guard Guard(Lock);
    return defineLocked(Value, {});
  }

  /// Equal records get one id.
  uint32_t kernel(const format::KernelRecord &Kernel);
  uint32_t deviceSource(const format::DeviceSourceRecord &Source);
  uint32_t deviceLine(const format::DeviceLineRecord &Line);

  /// Where an operation's calls come from.
  struct Origin {
    /// Its text; empty if it is not known.
    std::string_view Site;
    /// Equal for equal sites and call paths.
    uint64_t Key = 0;
  };
  Origin originOf(uint32_t Operation);

private:
  template <typename Record> uint32_t &lastId() {
    return LastIds[static_cast<size_t>(Record::Kind)];
  }

  template <typename Record>
  Record *defineLocked(Record Value, std::string_view Tail) {
    Value.Id = lastId<Record>() + 1;
    Record *Written = Writer.append(Value, Tail);
    if (!Written)
      return nullptr;
    lastId<Record>() = Value.Id;
    if constexpr (Record::Kind == format::RecordKind::Operation)
      Operations.push_back(Written);
    if constexpr (Record::Kind == format::RecordKind::Site)
      Sites.emplace_back(reinterpret_cast<char *>(Written + 1), Tail.size());
    return Written;
  }

  /// Writes Value unless an equal record, or Limit of its kind, are there.
  template <typename Record>
  uint32_t internLocked(const Record &Value, std::string_view Tail,
                        uint32_t Limit);
  template <typename Record> uint32_t intern(std::string_view Bytes);
  uint32_t stringLocked(std::string_view Text, uint32_t Limit);
  bool shouldFoldLocked(std::string_view Name, const std::string &Pattern);

  std::mutex Lock;
  RecordWriter Writer;
  std::array<uint32_t, 40> LastIds{};
  /// In the file, by id less one.
  std::vector<const format::OperationRecord *> Operations;
  std::vector<std::string_view> Sites;
  std::unordered_map<uint64_t, uint32_t> IdsByHash;
  /// The hashes of the names that each pattern has had, up to a limit.
  std::unordered_map<std::string, std::vector<uint64_t>> NamesByPattern;
  std::unordered_map<uint32_t, format::StreamRecord *> OverflowByDevice;
};

} // namespace gpuinstr

#endif
