#include "core/Catalog.h"

#include "contract/RangeNames.h"
#include "contract/SiteText.h"
#include "core/Hash.h"
#include "core/Messages.h"

#include <algorithm>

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
template uint32_t Catalog::intern<format::SourceTextRecord>(std::string_view);
template uint32_t Catalog::intern<format::NoteRecord>(std::string_view);

uint32_t Catalog::stringLocked(std::string_view Text, uint32_t Limit) {
  return internLocked(
      format::StringRecord{0, static_cast<uint32_t>(Text.size())}, Text, Limit);
}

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

// A few numbered names, such as a model's layers, are more use apart.
bool Catalog::shouldFoldLocked(std::string_view Name,
                               const std::string &Pattern) {
  constexpr size_t MostApart = 16;
  // Each nesting multiplies the ranges, so the limit can come sooner.
  constexpr uint32_t ManyRanges = MostRanges / 8;
  const auto Known = NamesByPattern.size() < MostRanges
                         ? NamesByPattern.try_emplace(Pattern).first
                         : NamesByPattern.find(Pattern);
  if (Known == NamesByPattern.end())
    return true;
  std::vector<uint64_t> &Apart = Known->second;
  const uint64_t Hash = hashText(Name);
  if (Apart.size() <= MostApart &&
      !std::count(Apart.begin(), Apart.end(), Hash)) {
    const bool IsCrowded = lastId<format::RangeRecord>() >= ManyRanges;
    Apart.resize(IsCrowded && !Apart.empty() ? MostApart + 1 : Apart.size() + 1,
                 Hash);
  }
  return Apart.size() > MostApart;
}

Catalog::NamedRange Catalog::range(std::string_view Name, uint32_t Parent) {
  const std::string Pattern = format::splitRangeName(Name).Pattern;
  std::unique_lock Guard(Lock);
  NamedRange Found;
  Found.IsPattern = Pattern != Name && shouldFoldLocked(Name, Pattern);
  if (Found.IsPattern)
    Name = Pattern;
  // The names of ranges must not use up the room for those of kernels.
  const bool HasRoom = lastId<format::RangeRecord>() < MostRanges;
  Found.Name = stringLocked(Name, HasRoom ? MostOfAKind : 0);
  if (Found.Name)
    Found.Id = internLocked(format::RangeRecord{0, Found.Name, Parent, 0}, {},
                            MostRanges);
  Guard.unlock();
  if (!Found.Id)
    gap(format::GapCause::Limit,
        "there were more than " + std::to_string(MostRanges) +
            " distinct ranges; the later ones count as the range around them");
  return Found;
}

void Catalog::gap(format::GapCause Cause, std::string_view Text) {
  const std::lock_guard Guard(Lock);
  const uint32_t Sentence = stringLocked(Text, Unlimited);
  internLocked(format::GapRecord{0, static_cast<uint32_t>(Cause), Sentence, 0},
               {}, MostOfAKind);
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
  Operation.Name = Operation.Likeness = 0;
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

format::OperationRecord Catalog::operationWithId(uint32_t Id) {
  const std::lock_guard Guard(Lock);
  format::OperationRecord Copy = *Operations.at(Id - 1);
  Copy.Id = 0;
  return Copy;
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

void Catalog::nameStream(format::StreamRecord &Stream, std::string_view Name) {
  if (Stream.Role != static_cast<uint32_t>(format::StreamRole::Overflow))
    publish(Stream.Name, string(Name));
}

void Catalog::nameThread(uint64_t SystemId, std::string_view Name) {
  constexpr uint32_t MostNamedThreads = 4096;
  const std::lock_guard Guard(Lock);
  if (lastId<format::ThreadNameRecord>() == MostNamedThreads)
    return;
  const uint32_t Text = stringLocked(Name, MostOfAKind);
  internLocked(format::ThreadNameRecord{0, Text, SystemId}, {}, Unlimited);
}

} // namespace gpuinstr
