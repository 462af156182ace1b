#include "core/RecordingFile.h"

#include "core/Messages.h"
#include "support/Job.h"

#include <algorithm>
#include <cerrno>
#include <utility>

namespace gpuinstr {
namespace {

constexpr size_t SmallestEventChunk = size_t{8} << 10;
constexpr size_t LargestEventChunk = size_t{256} << 10;

/// A pid comes again after exec, and in a folder that is used twice.
int createUnusedName(const os::Folder &In, const format::FileHeader &Header,
                     os::FileHandle &File) {
  constexpr unsigned MostAttempts = 10000;
  const std::string Stem =
      Header.Rank >= 0
          ? rankFileStem(Header.Rank)
          : fileNamePart(Header.Host.data()) + "-" + std::to_string(Header.Pid);
  int Error = EEXIST;
  for (unsigned Attempt = 0; Error == EEXIST && Attempt < MostAttempts;
       ++Attempt)
    Error = In.createFile(
        Stem + (Attempt ? "-" + std::to_string(Attempt) : "") +
            std::string(format::FileExtension),
        {reinterpret_cast<const char *>(&Header), sizeof Header}, File);
  return Error;
}

} // namespace

std::unique_ptr<RecordingFile> RecordingFile::create(const std::string &Folder,
                                                     format::FileHeader Header,
                                                     uint64_t EventLimitBytes) {
  std::unique_ptr<RecordingFile> New(new RecordingFile);
  New->End = os::pageSize();
  New->EventBytesLeft = EventLimitBytes;
  Header.Magic = format::Magic;
  Header.Version = format::Version;
  Header.FirstChunkOffset = static_cast<uint32_t>(New->End);
  void *Mapping = nullptr;
  os::Folder Opened;
  // Somebody who can write beside the program can foresee the default folder.
  int Error = Opened.make(Folder, format::DefaultRunsFolder);
  if (!Error)
    Error = createUnusedName(Opened, Header, New->File);
  if (!Error) {
    Error = os::mapNewRange(New->File, 0, New->End, Mapping);
    if (Error)
      os::removeFile(New->File);
  }
  if (Error) {
    warn("nothing is recorded: cannot write in " + Folder + ": " +
         (Error == ELOOP ? "it is reached through a symbolic link that "
                           "somebody else could have made"
                         : os::describeError(Error)) +
         "; set GPUINSTR_OUTPUT to another folder");
    return nullptr;
  }
  New->Created = New->File;
  New->Header = static_cast<format::FileHeader *>(Mapping);
  return New;
}

format::ChunkHeader *RecordingFile::newChunk(format::ChunkKind Kind,
                                             size_t Size, uint32_t Thread) {
  const size_t Page = os::pageSize();
  Size = (Size + Page - 1) / Page * Page;
  const std::lock_guard Guard(Lock);
  if (Broken)
    return nullptr;
  if (Kind == format::ChunkKind::Events) {
    if (Size > EventBytesLeft) {
      EventsStopped = true;
      return nullptr;
    }
    EventBytesLeft -= Size;
  }
  void *Mapping = nullptr;
  if (const int Error = os::mapNewRange(File, End, Size, Mapping)) {
    const bool MayPass = Error == EMFILE || Error == ENFILE || Error == ENOMEM;
    // Event chunks are large: there may still be room for totals.
    Broken = !MayPass && Kind == format::ChunkKind::Records;
    if (!MayPass)
      EventsStopped = true;
    if (!std::exchange(HasWarned, true))
      warn("cannot extend " + File.Path + ": " + os::describeError(Error) +
           "; the report will say what is missing");
    return nullptr;
  }
  End += Size;
  auto *Chunk = new (Mapping) format::ChunkHeader{
      0, static_cast<uint32_t>(Kind), static_cast<uint32_t>(Size), Thread, 0};
  publish(Chunk->Magic, format::ChunkMagic);
  publish(Header->FileSize, End);
  return Chunk;
}

void RecordingFile::flush() {
  // A copy and no lock: exit may have interrupted the thread that holds it.
  os::FileHandle Copy = Created;
  if (const int Error = os::flushForOtherHosts(Copy);
      Error && !std::exchange(FlushHasFailed, true))
    warn("cannot flush " + Copy.Path + ": " + os::describeError(Error) +
         "; another host may read an incomplete recording");
}

format::ChunkHeader *RecordingFile::nextEventChunk(format::ChunkHeader *Full,
                                                   uint32_t Thread) {
  const size_t Size = Full ? std::min(size_t{Full->Size} * 2, LargestEventChunk)
                           : SmallestEventChunk;
  if (Header->KeepLastNs)
    return nextInRing(Full, Size, Thread);
  format::ChunkHeader *Next = nullptr;
  // Thread 0 is the log of device work, which no launch waits for.
  if (Thread && Size >= LargestEventChunk / 4) {
    Next = Prepared.exchange(nullptr);
    Full = Retired.exchange(Full);
    WantsPrepared = true;
  }
  if (Full)
    os::unmap(Full, Full->Size);
  if (!Next)
    return newEventChunk(Size, Thread);
  Next->Thread = Thread;
  return Next;
}

format::ChunkHeader *RecordingFile::nextInRing(format::ChunkHeader *Full,
                                               size_t Size, uint32_t Thread) {
  const std::lock_guard Guard(RingLock);
  if (Full)
    Ring.add(Full);
  std::optional<ChunkRing::Retired> Old =
      Ring.takeOlderThan(Header->KeepLastNs);
  if (format::ChunkHeader *New =
          Old || EventsStopped ? nullptr : newEventChunk(Size, Thread))
    return New;
  // With no room to grow, the newest events matter more than the period.
  if (!Old)
    Old = Ring.takeOlderThan(0);
  if (!Old)
    return nullptr;
  publish(Header->OverwrittenNs, Old->AtNs);
  os::prepareForWriting(Old->Chunk, Old->Chunk->Size);
  publish(Old->Chunk->Used, uint64_t{0});
  publish(Old->Chunk->Thread, Thread);
  return Old->Chunk;
}

format::ChunkHeader *RecordingFile::newEventChunk(size_t Size,
                                                  uint32_t Thread) {
  format::ChunkHeader *New = newChunk(format::ChunkKind::Events, Size, Thread);
  if (New)
    os::prepareForWriting(New, New->Size);
  return New;
}

void RecordingFile::prepareEventChunk() {
  if (!WantsPrepared.exchange(false))
    return;
  if (format::ChunkHeader *Full = Retired.exchange(nullptr))
    os::unmap(Full, Full->Size);
  if (!Prepared)
    Prepared = newEventChunk(LargestEventChunk, 0);
}

} // namespace gpuinstr
