#include "output/export/TauRecords.h"

#include "recording/InputFile.h"

#include <deque>
#include <queue>

namespace gpuinstr::tau {
namespace {

struct Section {
  uint64_t Offset;
  uint64_t UnreadRecords;
  std::string Buffer = {};
  /// The part of Buffer that comes after Current.
  llvm::StringRef Ahead = {};
  Record Current = {};

  /// Returns false at the section's end, or if the file ends early.
  bool advance(InputFile &File, uint64_t RecordsPerRead) {
    if (Ahead.empty()) {
      Buffer = File.read(Offset, std::min(UnreadRecords, RecordsPerRead) *
                                     sizeof(Record));
      Ahead = Buffer;
      Offset += Buffer.size();
      UnreadRecords -= Buffer.size() / sizeof(Record);
    }
    const std::optional<Record> Taken = take<Record>(Ahead);
    Current = Taken.value_or(Current);
    return Taken.has_value();
  }
};

} // namespace

int64_t packMessage(uint16_t OtherNode, uint32_t Tag, uint64_t Bytes) {
  const uint64_t Size = std::min(Bytes, LargestMessageSize);
  // Each half of the parameter has one byte of the node, one byte of the tag
  // and two bytes of the size.
  const auto Half = [](uint64_t Node, uint64_t Label, uint64_t Length) {
    return (Node & 0xff) << 24 | (Label & 0xff) << 16 | (Length & 0xffff);
  };
  return static_cast<int64_t>(Half(OtherNode >> 8, Tag >> 8, Size >> 16) << 32 |
                              Half(OtherNode, Tag, Size));
}

bool mergeRecords(const std::string &Path, llvm::ArrayRef<uint64_t> Sections,
                  llvm::function_ref<void(const Record &)> Visit) {
  constexpr uint64_t RecordsInMemory = 1 << 16;
  constexpr uint64_t FewestPerRead = 64;
  const uint64_t RecordsPerRead =
      FewestPerRead + RecordsInMemory / (Sections.size() + 1);
  InputFile File({Path, ""});
  std::deque<Section> Open;
  // The time of a section's current record, and the section.
  using Turn = std::pair<uint64_t, size_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> Turns;
  const auto Advance = [&](size_t Index) {
    if (Open[Index].advance(File, RecordsPerRead))
      Turns.emplace(Open[Index].Current.Time, Index);
  };
  uint64_t Unvisited = 0;
  for (const uint64_t Records : Sections) {
    Open.push_back({Unvisited * sizeof(Record), Records});
    Unvisited += Records;
    Advance(Open.size() - 1);
  }
  for (; !Turns.empty(); --Unvisited) {
    const size_t Index = Turns.top().second;
    Turns.pop();
    Visit(Open[Index].Current);
    Advance(Index);
  }
  return !Unvisited;
}

} // namespace gpuinstr::tau
