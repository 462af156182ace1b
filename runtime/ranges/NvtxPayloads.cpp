#include "ranges/NvtxPayloads.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <optional>

namespace gpuinstr::ranges {
namespace {

namespace entry {
enum : uint16_t {
  IsPointer = 1 << 1,
  IsOffset = 3 << 2,
  ArrayKind = 7 << 4,
  FixedArray = 1 << 4,
  ZeroTerminated = 2 << 4,
  IsMessage = 1 << 10
};
enum : uint8_t { Text = 75, Utf8 = 76, RegisteredText = 80 };
} // namespace entry

struct MessagePlace {
  size_t Offset;
  /// Otherwise a pointer to the text stands there.
  bool IsEmbedded;
  size_t Longest;
};

struct Schema {
  const void *Domain;
  uint64_t Id;
  std::string Name;
  std::optional<MessagePlace> Message;
  const Schema *Older;
};

/// A list without a lock, so that it survives fork.
std::atomic<const Schema *> NewestSchema{nullptr};

bool isNarrowText(const SchemaEntry &Entry) {
  return Entry.Type == entry::Text || Entry.Type == entry::Utf8;
}

bool holdsPointer(const SchemaEntry &Entry) {
  return (Entry.Flags & entry::IsPointer) ||
         Entry.Type == entry::RegisteredText ||
         (isNarrowText(Entry) && !Entry.Length &&
          !(Entry.Flags & entry::ArrayKind));
}

bool isReadableMessage(const SchemaEntry &Entry) {
  return (Entry.Flags & entry::IsMessage) && !(Entry.Flags & entry::IsOffset) &&
         (Entry.Flags & entry::ArrayKind) <= entry::ZeroTerminated &&
         (isNarrowText(Entry) || Entry.Type == entry::RegisteredText);
}

/// Size and alignment. Empty for one that varies, or has a schema of its own.
std::optional<std::pair<size_t, size_t>> layoutOf(const SchemaEntry &Entry,
                                                  const TypeLayout *Types) {
  const uint64_t Array = Entry.Flags & entry::ArrayKind;
  if (holdsPointer(Entry))
    return {{sizeof(void *), alignof(void *)}};
  if (isNarrowText(Entry) && Array <= entry::FixedArray)
    return {{Entry.Length, 1}};
  if (Entry.Type >= Types->Size || !Types[Entry.Type].Alignment ||
      Array > entry::FixedArray)
    return std::nullopt;
  return {{Types[Entry.Type].Size * (Array ? Entry.Length : 1),
           Types[Entry.Type].Alignment}};
}

std::optional<MessagePlace> findMessage(const SchemaAttributes &Given,
                                        const TypeLayout *Types) {
  const size_t Count = Given.Fields & Given.HasCount ? Given.Count : SIZE_MAX;
  const size_t Packing = (Given.Fields & Given.HasPacking) && Given.Packing
                             ? Given.Packing
                             : SIZE_MAX;
  // Unknown after an entry whose size is, until one has its offset given.
  std::optional<size_t> End = 0;
  for (size_t I = 0; I < Count && Given.Entries[I].Type; ++I) {
    const SchemaEntry &Entry = Given.Entries[I];
    const auto Layout = layoutOf(Entry, Types);
    if (!End && !Entry.Offset)
      continue;
    const size_t Step = Layout ? std::min(Layout->second, Packing) : 1;
    const size_t Offset = Entry.Offset
                              ? Entry.Offset
                              : (End.value_or(0) + Step - 1) / Step * Step;
    if (isReadableMessage(Entry))
      return MessagePlace{Offset, !holdsPointer(Entry),
                          Entry.Length ? Entry.Length : SIZE_MAX};
    End = Layout ? std::optional(Offset + Layout->first) : std::nullopt;
  }
  return std::nullopt;
}

/// A registered string's handle is its text.
std::string readMessage(const Payload &From, MessagePlace At) {
  constexpr size_t LongestName = 4096;
  if (!From.Bytes || From.Size <= At.Offset)
    return "";
  const size_t Room = From.Size - At.Offset;
  const char *Text = From.Bytes + At.Offset;
  if (At.IsEmbedded)
    return {Text, strnlen(Text, std::min({At.Longest, Room, LongestName}))};
  if (Room < sizeof Text)
    return "";
  std::memcpy(static_cast<void *>(&Text), From.Bytes + At.Offset, sizeof Text);
  return Text ? std::string(Text,
                            strnlen(Text, std::min(At.Longest, LongestName)))
              : "";
}

const Schema *findSchema(const void *Domain, uint64_t Id) {
  const Schema *Known = NewestSchema;
  while (Known && (Known->Domain != Domain || Known->Id != Id))
    Known = Known->Older;
  return Known;
}

} // namespace

uint64_t addSchema(const void *Domain, const SchemaAttributes &Given,
                   const TypeLayout *Types) {
  // NVTX leaves the ids from here on to the tool.
  static std::atomic<uint64_t> FreeId{uint64_t{1} << 32};
  const uint64_t Id =
      (Given.Fields & Given.HasId) && Given.Id ? Given.Id : FreeId++;
  auto *New =
      new Schema{Domain, Id,
                 (Given.Fields & Given.HasName) && Given.Name ? Given.Name : "",
                 std::nullopt, NewestSchema};
  // The entries of a union, which has a later type, do not all hold a value.
  constexpr uint64_t LastStructType = 2;
  if ((Given.Fields & Given.HasEntries) && Given.Entries &&
      Given.Type <= LastStructType)
    New->Message = findMessage(Given, Types);
  while (!NewestSchema.compare_exchange_weak(New->Older, New)) {
  }
  return Id;
}

std::string nameIn(const void *Domain, const Payload *List, size_t Count) {
  std::string SchemaName;
  for (size_t I = 0; List && I < Count; ++I) {
    const Schema *Known = findSchema(Domain, List[I].Schema);
    if (Known && Known->Message)
      return readMessage(List[I], *Known->Message);
    if (Known && SchemaName.empty())
      SchemaName = Known->Name;
  }
  return SchemaName;
}

} // namespace gpuinstr::ranges
