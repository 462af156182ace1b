#include "recording/Recording.h"

#include "recording/Decode.h"
#include "recording/InputFile.h"
#include "support/ProcessStatus.h"

#include "llvm/Support/FileSystem.h"

namespace gpuinstr {
namespace {

// Both limits are far above what the runtime writes, and bound the memory that
// a file can make us use.
constexpr uint32_t LargestChunk = 64 << 20;
constexpr uint64_t MostRecordBytes = 256 << 20;

void readChunks(InputFile &File, const format::FileHeader &Header,
                uint64_t FileSize, Recording &Into) {
  uint64_t Offset = Header.FirstChunkOffset;
  const auto Fault = [&](const char *What) {
    if (Into.Damage.empty())
      Into.Damage = What + (" at byte " + std::to_string(Offset));
  };
  while (Offset < FileSize) {
    llvm::StringRef Bytes = File.read(Offset, sizeof(format::ChunkHeader));
    const auto Chunk = take<format::ChunkHeader>(Bytes);
    // A process can die after it has reserved a chunk and before it has written
    // the chunk's header. That does not count as damage.
    if (Offset >= Header.FileSize && (!Chunk || Chunk->Magic == 0))
      return;
    if (!Chunk || Chunk->Magic != format::ChunkMagic ||
        Chunk->Size < sizeof *Chunk || Chunk->Size > LargestChunk ||
        Chunk->Used > Chunk->Size - sizeof *Chunk)
      return Fault(Chunk ? "it is damaged" : "it is cut short");
    const uint64_t Body = Offset + sizeof *Chunk;
    if (Offset < Header.FileSize && Body + Chunk->Used > FileSize)
      Fault("it is cut short in the chunk");
    const auto Used =
        static_cast<uint32_t>(std::min(Chunk->Used, minus(FileSize, Body)));
    Into.Chunks.push_back(
        {Body, Used, Chunk->Thread, Chunk->Kind,
         Chunk->Kind == static_cast<uint32_t>(format::ChunkKind::Events)});
    if (Chunk->Kind == static_cast<uint32_t>(format::ChunkKind::Records)) {
      Into.RecordBytes += Used;
      if (Into.RecordBytes > MostRecordBytes)
        return Fault("its totals pass the reader's limit");
      if (!decodeRecords(File.read(Body, Used), Into))
        Fault("a record is damaged in the chunk");
    }
    Offset += Chunk->Size;
  }
  if (FileSize < Header.FileSize) {
    Offset = FileSize;
    Fault("it is cut short");
  }
}

/// Copies each event chunk as it is now, and leaves out one that is reused
/// meanwhile. A reused chunk starts with another time.
void copyEvents(InputFile &File, Recording &Into) {
  constexpr size_t StartSize = 16;
  for (Recording::Chunk &Chunk : Into.Chunks) {
    if (!Chunk.HoldsEvents)
      continue;
    const auto ReadHead = [&] {
      llvm::StringRef Bytes =
          File.read(Chunk.Offset - sizeof(format::ChunkHeader),
                    sizeof(format::ChunkHeader) + StartSize);
      const auto Head =
          take<format::ChunkHeader>(Bytes).value_or(format::ChunkHeader{});
      return std::pair(Head, Bytes.str());
    };
    const auto [Before, Start] = ReadHead();
    std::string Bytes =
        File.read(Chunk.Offset, std::min<uint64_t>(Before.Used, LargestChunk))
            .str();
    const auto [After, StartNow] = ReadHead();
    if (After.Used < Before.Used || After.Thread != Before.Thread ||
        !llvm::StringRef(StartNow).starts_with(Start.substr(0, Before.Used)))
      Bytes.clear();
    Chunk.Size = Bytes.size();
    Chunk.Thread = Before.Thread;
    Chunk.Copy = std::make_shared<const std::string>(std::move(Bytes));
  }
}

} // namespace

bool isOnThisHost(const record::Header &Header) {
  std::array<char, 256> Host{};
  gethostname(Host.data(), Host.size() - 1);
  return Header.Host == Host.data();
}

bool isAlive(const record::Header &Header) {
  if (Header.EndNs || !isOnThisHost(Header))
    return false;
  const ProcessStatus Now = processStatus(std::to_string(Header.Pid));
  return Now.StartMark == Header.ProcessStartMark && !Now.HasEnded;
}

uint64_t Recording::keptFromNs() const {
  if (!Header.KeepLastNs)
    return 0;
  // The period ends with the last call, so that a hang keeps what led to it.
  const uint64_t FromNs =
      std::max(Header.OverwrittenNs, minus(LastActiveNs, Header.KeepLastNs));
  return FromNs > Header.StartNs ? FromNs : 0;
}

std::vector<std::pair<uint64_t, uint64_t>> Recording::pauses() const {
  std::vector<std::pair<uint64_t, uint64_t>> Periods;
  uint64_t FromNs = Header.StartNs;
  for (const auto &[Id, Own] : Pauses) {
    FromNs = std::max(FromNs, Own.StartNs);
    const uint64_t ToNs = Own.EndNs ? std::min(Own.EndNs, endNs()) : endNs();
    if (FromNs < ToNs)
      Periods.emplace_back(std::exchange(FromNs, ToNs), ToNs);
  }
  return Periods;
}

llvm::Expected<format::FileHeader> readStoredHeader(const Stored &Place) {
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

llvm::Expected<record::Header> readHeader(const Stored &Place) {
  llvm::Expected<format::FileHeader> Header = readStoredHeader(Place);
  if (!Header)
    return Header.takeError();
  return decodeHeader(*Header);
}

llvm::Expected<Recording> readRecording(const Stored &Place, bool WantsEvents) {
  llvm::Expected<format::FileHeader> Header = readStoredHeader(Place);
  if (!Header)
    return Header.takeError();
  // Read the size after the header. Otherwise the header of a growing file
  // could give a larger size, and the file would look truncated.
  uint64_t FileSize = Place.Size;
  if (!Place.Offset)
    if (const std::error_code Error =
            llvm::sys::fs::file_size(Place.Path, FileSize))
      return llvm::createFileError(Place.Path, Error);
  Recording Result;
  Result.Place = Place;
  Result.Header = decodeHeader(*Header);
  InputFile File(Place);
  readChunks(File, *Header, FileSize, Result);
  if (!WantsEvents) {
    Result.Chunks.clear();
  } else if (Header->KeepLastNs && !Header->EndNs && !Place.Offset &&
             (isAlive(Result.Header) || !isOnThisHost(Result.Header))) {
    copyEvents(File, Result);
    if (const auto Later = llvm::expectedToOptional(readStoredHeader(Place)))
      Result.Header.OverwrittenNs = Later->OverwrittenNs;
  }
  addMissingMeanings(Result);
  return Result;
}

ProcessIdentity identityOf(const record::Header &Header) {
  return {Header.Rank.value_or(-1), Header.StartUnixNs, Header.Pid, Header.Host,
          Header.RunId};
}

Completeness completenessOf(const Recording &Source) {
  uint64_t Bytes = 0;
  for (const Recording::Chunk &Chunk : Source.Chunks)
    Bytes += Chunk.Size;
  return {Source.Damage.empty(), Source.endNs(), Bytes};
}

} // namespace gpuinstr
