#include "core/RecordingFile.h"

#include "core/Messages.h"
#include "gpuinstr/RunFolder.h"

#include <cerrno>

namespace gpuinstr {
namespace {

/// A pid comes again after exec, and in a folder that is used twice.
int createUnusedName(const std::string &Stem, os::FileHandle &File) {
  constexpr unsigned MostAttempts = 10000;
  int Error = EEXIST;
  for (unsigned Attempt = 0; Error == EEXIST && Attempt < MostAttempts;
       ++Attempt)
    Error = os::createNewFile(
        Stem + (Attempt ? "-" + std::to_string(Attempt) : "") +
            std::string(format::FileExtension),
        File);
  return Error;
}

} // namespace

std::unique_ptr<RecordingFile>
RecordingFile::create(const std::string &Folder,
                      const format::FileHeader &Header,
                      uint64_t EventLimitBytes) {
  std::unique_ptr<RecordingFile> New(new RecordingFile);
  New->End = os::pageSize();
  New->EventBytesLeft = EventLimitBytes;
  void *Mapping = nullptr;
  int Error = os::makeFolders(Folder);
  if (!Error)
    Error = createUnusedName(Folder + "/" + fileNamePart(Header.Host.data()) +
                                 "-" + std::to_string(Header.Pid),
                             New->File);
  if (!Error) {
    Error = os::mapNewRange(New->File, 0, New->End, Mapping);
    if (Error)
      os::removeFile(New->File);
  }
  if (Error) {
    warn("nothing is recorded: cannot write in " + Folder + ": " +
         os::describeError(Error) + "; set GPUINSTR_OUTPUT to another folder");
    return nullptr;
  }
  format::FileHeader Whole = Header;
  Whole.Magic = format::Magic;
  Whole.Version = format::Version;
  Whole.FirstChunkOffset = static_cast<uint32_t>(New->End);
  New->Header = new (Mapping) format::FileHeader(Whole);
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
      stopEvents();
      return nullptr;
    }
    EventBytesLeft -= Size;
  }
  void *Mapping = nullptr;
  if (const int Error = os::mapNewRange(File, End, Size, Mapping)) {
    // Event chunks are large: there may still be room for totals.
    Broken = Kind == format::ChunkKind::Records;
    if (!eventsStopped() || Broken)
      warn("cannot extend " + File.Path + ": " + os::describeError(Error) +
           "; the report will say what is missing");
    stopEvents();
    return nullptr;
  }
  End += Size;
  auto *Chunk = new (Mapping) format::ChunkHeader{
      0, static_cast<uint32_t>(Kind), static_cast<uint32_t>(Size), Thread, 0};
  publish(Chunk->Magic, format::ChunkMagic);
  publish(Header->FileSize, End);
  return Chunk;
}

void RecordingFile::stopEvents() {
  if (!EventsStopped.exchange(true))
    Header->EventsStoppedNs = os::monotonicNs();
}

} // namespace gpuinstr
