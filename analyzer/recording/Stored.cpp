#include "recording/Stored.h"

#include "recording/InputFile.h"
#include "recording/MergedLayout.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

/// Lists a merged file's entries. Returns how many of them could not be read
/// completely.
uint32_t listEntries(const Stored &Whole, uint32_t Count, Contents &Into) {
  constexpr uint32_t LongestName = 4096;
  InputFile File(Whole);
  for (uint64_t Offset = sizeof(merged::Header); Count > 0; --Count) {
    llvm::StringRef Bytes = File.read(Offset, sizeof(merged::Entry));
    const auto Entry = take<merged::Entry>(Bytes);
    if (!Entry || !Entry->Kind || Entry->NameSize > LongestName ||
        Offset + sizeof *Entry + Entry->NameSize > Whole.Size)
      break;
    Offset += sizeof *Entry;
    Stored Part{Whole.Path, File.read(Offset, Entry->NameSize).str(),
                Offset + Entry->NameSize, 0};
    Part.Size = std::min(Entry->Size, Whole.Size - Part.Offset);
    Offset = Part.Offset + Part.Size;
    if (Entry->Kind == merged::Recording)
      Into.Recordings.push_back(Part);
    if (Entry->Kind == merged::Frames)
      Into.Frames.push_back(Part);
    if (Part.Size < Entry->Size)
      break;
  }
  return Count;
}

} // namespace

char NewerFormat::ID = 0;

llvm::Error newerFormat(const std::string &Label, uint32_t Its, uint32_t Ours) {
  return llvm::make_error<NewerFormat>(
      Label + " is from a newer gpuinstr (format version " + llvm::Twine(Its) +
          "; this one reads up to " + llvm::Twine(Ours) +
          "): upgrade to read it",
      llvm::inconvertibleErrorCode());
}

FileKind kindOfFile(const std::string &Path) {
  // Opening a pipe would wait for ever.
  if (!llvm::sys::fs::is_regular_file(Path))
    return FileKind::Other;
  InputFile File({Path, ""});
  llvm::StringRef Start = File.read(0, format::Magic.size());
  const auto Magic = take<std::array<char, 8>>(Start);
  return Magic == format::Magic   ? FileKind::Recording
         : Magic == merged::Magic ? FileKind::Merged
                                  : FileKind::Other;
}

llvm::Expected<Contents> listContents(const std::vector<std::string> &Paths) {
  Contents Found;
  for (const std::string &Path : Paths) {
    Stored Whole{Path, llvm::sys::path::filename(Path).str()};
    // Opening a pipe would wait for ever.
    llvm::sys::fs::file_status Status;
    const std::error_code Error = llvm::sys::fs::status(Path, Status);
    if (Error || !llvm::sys::fs::is_regular_file(Status)) {
      Found.Faults.push_back(Error ? "cannot read " + Path + ": " +
                                         Error.message()
                                   : Path + " is not a regular file");
      continue;
    }
    Whole.Size = Status.getSize();
    InputFile File(Whole);
    llvm::StringRef Bytes = File.read(0, sizeof(merged::Header));
    const auto Head = take<merged::Header>(Bytes);
    if (!Head || Head->Magic != merged::Magic)
      Found.Recordings.push_back(Whole);
    else if (Head->Version > merged::Version)
      return newerFormat(Path, Head->Version, merged::Version);
    else if (const uint32_t Unread = listEntries(Whole, Head->Entries, Found))
      Found.Faults.push_back("the end of " + Path +
                             " is cut or damaged, with " +
                             std::to_string(Unread) + " of its " +
                             std::to_string(Head->Entries) + " parts");
  }
  return Found;
}

} // namespace gpuinstr
