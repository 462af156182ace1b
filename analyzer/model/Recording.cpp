#include "model/Recording.h"

#include "contract/SiteText.h"
#include "model/InputFile.h"

#include "llvm/Support/FileSystem.h"

#include <cmath>

namespace gpuinstr {
namespace {

using format::RecordKind;

// Each is far above what the runtime writes, and bounds what a file can make us
// allocate or do.
constexpr uint32_t LargestChunk = 64 << 20;
constexpr uint64_t MostRecordBytes = 256 << 20;
constexpr size_t LongestText = 16 << 10;
constexpr size_t DeepestPath = 256;
constexpr size_t MostOfAKind = 1 << 18;
constexpr size_t MostDevices = 1024;

Site parseSite(llvm::StringRef Text) {
  Site Result;
  site::forEachField(Text, [&](site::Tag Tag, llvm::StringRef Value) {
    Value = Value.take_front(LongestText);
    if (Tag == site::Tag::Api)
      Result.Api = Value;
    else if (Tag == site::Tag::File)
      Result.File = Value;
    else if (Tag == site::Tag::Directory)
      Result.Directory = Value;
    else if (Tag == site::Tag::Function)
      Result.Function = Value;
    else if (Tag == site::Tag::LibraryFolder)
      Result.LibraryFolder = Value;
    else if (Tag == site::Tag::AddressTaken)
      Result.AddressTaken = Value;
    else if (Tag == site::Tag::TailCall)
      Result.IsTailCall = true;
    else if (Tag == site::Tag::SourceHash)
      Result.SourceHash = Value;
    else if (Tag == site::Tag::Line && Value.getAsInteger(10, Result.Line))
      Result.Line = 0;
  });
  return Result;
}

template <typename Record>
bool store(llvm::StringRef Body, ById<Record> &Into) {
  const std::optional<Record> Value = take<Record>(Body);
  return Value && Value->Id && Into.size() < MostOfAKind &&
         Into.emplace(Value->Id, *Value).second;
}

/// The route at the end of such a record may be left out.
template <typename Record>
bool storeRouted(llvm::StringRef Body, ById<Record> &Into) {
  if (Body.size() < offsetof(Record, Between))
    return store(Body, Into);
  return store(Body.str() + std::string(sizeof(Record), '\0'), Into);
}

template <typename Record>
bool store(llvm::StringRef Body, std::vector<Record> &Into) {
  const std::optional<Record> Value = take<Record>(Body);
  if (Value)
    Into.push_back(*Value);
  return Value.has_value();
}

bool storeBytes(RecordKind Kind, llvm::StringRef Body, Recording &Into) {
  const auto Head = take<format::StringRecord>(Body);
  if (!Head || !Head->Id || Head->Length > Body.size())
    return false;
  if (std::max({Into.Strings.size(), Into.Sites.size(), Into.Paths.size(),
                Into.Notes.size()}) == MostOfAKind)
    return false;
  Body = Body.take_front(Head->Length);
  if (Kind == RecordKind::String)
    return Into.Strings.emplace(Head->Id, Body.take_front(LongestText)).second;
  if (Kind == RecordKind::Site)
    return Into.Sites.emplace(Head->Id, parseSite(Body)).second;
  if (Kind == RecordKind::Note) {
    Into.Notes.push_back(Body.take_front(LongestText).str());
    return true;
  }
  Body = Body.take_front(DeepestPath * sizeof(uint64_t));
  std::vector<uint64_t> Frames;
  while (const auto Frame = take<uint64_t>(Body))
    Frames.push_back(*Frame);
  return Into.Paths.emplace(Head->Id, std::move(Frames)).second;
}

bool hasSoundValues(llvm::StringRef Body) {
  const auto IsSound = [](double Value) { return std::abs(Value) < 1e30; };
  const auto Counter = take<format::CounterRecord>(Body);
  return Counter && IsSound(Counter->Sum) && IsSound(Counter->Min) &&
         IsSound(Counter->Max);
}

/// False for a record that is too short, or that repeats an id.
bool storeRecord(uint32_t Number, llvm::StringRef Body, Recording &Into) {
  const auto Kind = static_cast<RecordKind>(Number > UINT8_MAX ? 0 : Number);
  switch (Kind) {
  case RecordKind::String:
  case RecordKind::Site:
  case RecordKind::Path:
  case RecordKind::Note:
    return storeBytes(Kind, Body, Into);
  case RecordKind::Module:
    return store(Body, Into.Modules);
  case RecordKind::Device:
    return Into.Devices.size() < MostDevices && store(Body, Into.Devices);
  case RecordKind::Stream:
    return store(Body, Into.Streams);
  case RecordKind::Operation:
    return storeRouted(Body, Into.Operations);
  case RecordKind::Shape:
    return store(Body, Into.Shapes);
  case RecordKind::WorkTotals:
    return storeRouted(Body, Into.WorkTotals);
  case RecordKind::Range:
    return store(Body, Into.Ranges);
  case RecordKind::MemoryPool:
    return store(Body, Into.MemoryPools);
  case RecordKind::Memory:
    return store(Body, Into.Memory);
  case RecordKind::Thread: {
    const auto Thread = take<format::ThreadRecord>(Body);
    if (!Thread)
      return false;
    Into.LastActiveNs = std::max(Into.LastActiveNs, Thread->LastActiveNs);
    Into.Header.Losses[static_cast<size_t>(format::Loss::Events)] +=
        Thread->LostEvents;
    Into.IgnoredCalls += Thread->IgnoredCalls;
    return true;
  }
  case RecordKind::CallTotals:
    return store(Body, Into.CallTotals);
  case RecordKind::Context:
    return store(Body, Into.Contexts);
  case RecordKind::Pending:
    return store(Body, Into.Pending);
  case RecordKind::DeviceLimits:
    return store(Body, Into.DeviceLimits);
  case RecordKind::Kernel:
    return store(Body, Into.Kernels);
  case RecordKind::Collection:
    return store(Body, Into.Collections);
  case RecordKind::Counter:
    return hasSoundValues(Body) && store(Body, Into.Counters);
  case RecordKind::DeviceSource:
    return store(Body, Into.DeviceSources);
  case RecordKind::DeviceLine:
    return store(Body, Into.DeviceLines);
  case RecordKind::Job:
    return store(Body, Into.Jobs);
  case RecordKind::Communicator:
    return store(Body, Into.Communicators);
  case RecordKind::Traffic:
    return store(Body, Into.Traffic);
  }
  return true;
}

bool storeRecords(llvm::StringRef Bytes, Recording &Into) {
  bool Whole = true;
  while (const auto Head = take<format::RecordHeader>(Bytes)) {
    if (Head->Size < sizeof *Head || Head->Size - sizeof *Head > Bytes.size())
      return false;
    const llvm::StringRef Body = Bytes.take_front(Head->Size - sizeof *Head);
    Whole &= storeRecord(Head->Kind, Body, Into);
    Bytes = Bytes.drop_front(Body.size());
  }
  return Whole && Bytes.empty();
}

void readChunks(InputFile &File, uint64_t FileSize, Recording &Into) {
  uint64_t Offset = Into.Header.FirstChunkOffset;
  const auto Fault = [&](const char *What) {
    if (Into.Damage.empty())
      Into.Damage = What + (" at byte " + std::to_string(Offset));
  };
  while (Offset < FileSize) {
    llvm::StringRef Bytes = File.read(Offset, sizeof(format::ChunkHeader));
    const auto Chunk = take<format::ChunkHeader>(Bytes);
    // A process can die between reserving a chunk and marking it.
    if (Offset >= Into.Header.FileSize && (!Chunk || Chunk->Magic == 0))
      return;
    if (!Chunk || Chunk->Magic != format::ChunkMagic ||
        Chunk->Size < sizeof *Chunk || Chunk->Size > LargestChunk ||
        Chunk->Used > Chunk->Size - sizeof *Chunk)
      return Fault(Chunk ? "it is damaged" : "it is cut short");
    const uint64_t Body = Offset + sizeof *Chunk;
    if (Offset < Into.Header.FileSize && Body + Chunk->Used > FileSize)
      Fault("it is cut short in the chunk");
    const auto Used =
        static_cast<uint32_t>(std::min(Chunk->Used, minus(FileSize, Body)));
    Into.Chunks.push_back({Body, Used, Chunk->Thread, Chunk->Kind});
    if (Chunk->Kind == static_cast<uint32_t>(format::ChunkKind::Records)) {
      Into.RecordBytes += Used;
      if (Into.RecordBytes > MostRecordBytes)
        return Fault("its totals pass the reader's limit");
      if (!storeRecords(File.read(Body, Used), Into))
        Fault("a record is damaged in the chunk");
    }
    Offset += Chunk->Size;
  }
  if (FileSize < Into.Header.FileSize) {
    Offset = FileSize;
    Fault("it is cut short");
  }
}

} // namespace

llvm::Expected<format::FileHeader> readHeader(const Stored &Place) {
  const std::string Path = Place.label();
  InputFile File(Place);
  if (!File.isOpen())
    return llvm::createStringError("cannot read " + Path + ": " +
                                   std::strerror(errno));
  llvm::StringRef Bytes = File.read(0, sizeof(format::FileHeader));
  llvm::StringRef Start = Bytes;
  const bool IsOurs = take<std::array<char, 8>>(Start) == format::Magic;
  const uint32_t Version = take<uint32_t>(Start).value_or(format::Version);
  if (!IsOurs || Version == 0)
    return llvm::createStringError(Path + " is not a gpuinstr recording");
  if (Version > format::Version)
    return newerFormat(Path, Version, format::Version);
  std::optional<format::FileHeader> Header = take<format::FileHeader>(Bytes);
  if (!Header || Header->FirstChunkOffset < sizeof *Header)
    return llvm::createStringError(Path + " has a cut or damaged header");
  Header->Host.back() = Header->RunId.back() = '\0';
  return *Header;
}

llvm::Expected<Recording> readRecording(const Stored &Place) {
  Recording Result;
  Result.Place = Place;
  if (llvm::Error Failure = readHeader(Place).moveInto(Result.Header))
    return Failure;
  // After the header, which must not be of a later, longer file.
  uint64_t FileSize = Place.Size;
  if (!Place.Offset)
    if (const std::error_code Error =
            llvm::sys::fs::file_size(Place.Path, FileSize))
      return llvm::createFileError(Place.Path, Error);
  InputFile File(Place);
  readChunks(File, FileSize, Result);
  return Result;
}

ProcessIdentity identityOf(const format::FileHeader &Header) {
  return {Header.Rank, Header.StartUnixNs, Header.Pid, Header.Host.data(),
          Header.RunId.data()};
}

Wholeness wholenessOf(const Recording &Source) {
  uint64_t Bytes = 0;
  for (const Recording::Chunk &Next : Source.Chunks)
    Bytes += Next.Size;
  return {Source.Damage.empty(),
          std::max(Source.Header.EndNs, Source.LastActiveNs), Bytes};
}

} // namespace gpuinstr
