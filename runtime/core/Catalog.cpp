#include "core/Catalog.h"

#include "contract/SiteText.h"
#include "core/Hash.h"
#include "core/Messages.h"

namespace gpuinstr {
namespace {

constexpr uint32_t MostOfAKind = 1 << 17;
constexpr uint32_t MostDetailedOperations = 1 << 15;
constexpr uint32_t MostNamedOperations = 1 << 16;
constexpr uint32_t MostRanges = 4096;
constexpr uint32_t MostStreams = 512;
constexpr uint32_t Unlimited = UINT32_MAX;

} // namespace

template <typename Record>
uint32_t Catalog::internLocked(const Record &Value, std::string_view Tail,
                               uint32_t Limit) {
  const uint64_t Hash = hashBytes(
      Tail.data(), Tail.size(),
      hashBytes(&Value, sizeof Value, static_cast<uint64_t>(Record::Kind)));
  if (const auto Known = IdsByHash.find(Hash); Known != IdsByHash.end())
    return Known->second;
  const Record *Written =
      lastId<Record>() < Limit ? defineLocked(Value, Tail) : nullptr;
  return Written ? IdsByHash[Hash] = Written->Id : 0;
}

template <typename Record> uint32_t Catalog::intern(std::string_view Bytes) {
  const std::lock_guard Guard(Lock);
  return internLocked(Record{0, static_cast<uint32_t>(Bytes.size())}, Bytes,
                      MostOfAKind);
}
template uint32_t Catalog::intern<format::StringRecord>(std::string_view);
template uint32_t Catalog::intern<format::NoteRecord>(std::string_view);

uint32_t Catalog::site(const char *Site) {
  return Site ? intern<format::SiteRecord>(site::text(Site)) : 0;
}

uint32_t Catalog::path(const uint64_t *Frames, size_t Count) {
  const std::string_view Bytes(reinterpret_cast<const char *>(Frames),
                               Count * sizeof *Frames);
  const std::lock_guard Guard(Lock);
  return Count ? internLocked(
                     format::PathRecord{0, static_cast<uint32_t>(Bytes.size())},
                     Bytes, MostDetailedOperations)
               : 0;
}

uint32_t Catalog::range(uint32_t Name, uint32_t Parent) {
  std::unique_lock Guard(Lock);
  if (const uint32_t Id =
          internLocked(format::RangeRecord{0, Name, Parent, 0}, {}, MostRanges))
    return Id;
  Guard.unlock();
  note("there were more than " + std::to_string(MostRanges) +
       " distinct ranges; the later ones count as the range around them");
  return Parent;
}

void Catalog::warnOnce(const std::string &Text) {
  {
    const std::lock_guard Guard(Lock);
    if (!IdsByHash.emplace(hashText(Text), 0).second)
      return;
  }
  note(Text);
  warn(Text);
}

uint32_t Catalog::operation(format::OperationRecord Operation) {
  const std::lock_guard Guard(Lock);
  if (const uint32_t Id = internLocked(Operation, {}, MostDetailedOperations))
    return Id;
  Operation.Flags |= format::Overflowed;
  Operation.Path = Operation.Stream = Operation.Range = 0;
  if (const uint32_t Id = internLocked(Operation, {}, MostNamedOperations))
    return Id;
  // What remains is bounded by the program's text.
  Operation.Name = 0;
  return internLocked(Operation, {}, Unlimited);
}

uint32_t Catalog::kernel(const format::KernelRecord &Kernel) {
  const std::lock_guard Guard(Lock);
  return internLocked(Kernel, {}, MostOfAKind);
}

uint32_t Catalog::deviceSource(const format::DeviceSourceRecord &Source) {
  const std::lock_guard Guard(Lock);
  return internLocked(Source, {}, MostOfAKind);
}

uint32_t Catalog::deviceLine(const format::DeviceLineRecord &Line) {
  const std::lock_guard Guard(Lock);
  return internLocked(Line, {}, MostOfAKind);
}

Catalog::Origin Catalog::originOf(uint32_t Operation) {
  const std::lock_guard Guard(Lock);
  if (!Operation || Operation > Operations.size())
    return {};
  const format::OperationRecord &Known = *Operations[Operation - 1];
  return {Known.Site && Known.Site <= Sites.size() ? Sites[Known.Site - 1] : "",
          mixHash(0, Known.Site, Known.Path)};
}

format::StreamRecord *Catalog::newStream(uint32_t Device,
                                         format::StreamRole Role) {
  const std::lock_guard Guard(Lock);
  format::StreamRecord Stream{0, Device, static_cast<uint32_t>(Role), 0, 0};
  if (lastId<format::StreamRecord>() < MostStreams ||
      Role == format::StreamRole::Default)
    return defineLocked(Stream, {});
  Stream.Role = static_cast<uint32_t>(format::StreamRole::Overflow);
  format::StreamRecord *&Shared = OverflowByDevice[Device];
  if (!Shared)
    Shared = defineLocked(Stream, {});
  return Shared;
}

} // namespace gpuinstr
