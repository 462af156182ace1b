#include "recording/MergedFile.h"

#include "recording/Decode.h"
#include "recording/InputFile.h"
#include "recording/MergedLayout.h"
#include "recording/Progress.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {

/// What is written for one recording.
struct MergedFile::Part {
  Stored Source;
  /// Empty for a file that is not a recording at all.
  std::optional<format::FileHeader> Header;
  /// Unless IsCopied is set, only the used bytes of these chunks are written.
  std::vector<Recording::Chunk> Chunks = {};
  bool IsCopied = true;
  uint64_t Size = Source.Size;
  Completeness Worth = {};
  ProcessIdentity Identity =
      Header ? identityOf(decodeHeader(*Header)) : ProcessIdentity();

  auto order() const {
    return std::tuple(Identity, Header ? "" : Source.Name, Header ? 0 : Size);
  }
};

namespace {

void dropUnusedSpace(const Recording &Source, bool KeepsEvents,
                     MergedFile::Part &Into) {
  format::FileHeader &Header = *Into.Header;
  Into.IsCopied = false;
  Into.Size = Header.FirstChunkOffset = sizeof Header;
  for (const Recording::Chunk &Chunk : Source.Chunks)
    if (Chunk.Size && (KeepsEvents || !Chunk.HoldsEvents)) {
      Into.Chunks.push_back(Chunk);
      Into.Size += sizeof(format::ChunkHeader) + Chunk.Size;
    }
  Header.FileSize = Into.Size;
  Header.OverwrittenNs = Source.Header.OverwrittenNs;
  if (!KeepsEvents && Source.Header.Mode == format::Mode::Trace)
    Header.Mode = static_cast<uint32_t>(format::Mode::Profile);
}

template <typename Value> void put(llvm::raw_ostream &Out, const Value &Plain) {
  Out.write(reinterpret_cast<const char *>(&Plain), sizeof Plain);
}

void putEntry(llvm::raw_ostream &Out, merged::EntryKind Kind,
              const std::string &Name, uint64_t Size) {
  put(Out, merged::Entry{Kind, static_cast<uint32_t>(Name.size()), Size});
  Out << Name;
}

/// Returns false if the input has been truncated since it was first read.
bool putRecording(llvm::raw_ostream &Out, const MergedFile::Part &Input) {
  InputFile File(Input.Source);
  const auto Copy = [&](uint64_t Offset, uint64_t Size) {
    constexpr uint64_t Piece = 1 << 20;
    for (const uint64_t End = Offset + Size; Offset < End; Offset += Piece) {
      const llvm::StringRef Bytes =
          File.read(Offset, std::min(Piece, End - Offset));
      if (Bytes.size() != std::min(Piece, End - Offset))
        return false;
      Out << Bytes;
    }
    return true;
  };
  putEntry(Out, merged::Recording, Input.Source.Name, Input.Size);
  if (Input.IsCopied)
    return Copy(0, Input.Size);
  put(Out, *Input.Header);
  return llvm::all_of(Input.Chunks, [&](const Recording::Chunk &Chunk) {
    put(Out, format::ChunkHeader{format::ChunkMagic, Chunk.StoredKind,
                                 static_cast<uint32_t>(
                                     sizeof(format::ChunkHeader) + Chunk.Size),
                                 Chunk.Thread, Chunk.Size});
    if (Chunk.Copy)
      Out << *Chunk.Copy;
    return Chunk.Copy || Copy(Chunk.Offset, Chunk.Size);
  });
}

} // namespace

MergedFile::MergedFile(bool KeepsEvents) : KeepsEvents(KeepsEvents) {}
MergedFile::~MergedFile() = default;

void MergedFile::add(const Stored &Place, const Recording *Source) {
  Part &New = Parts.emplace_back(
      Part{Place, llvm::expectedToOptional(readStoredHeader(Place))});
  if (!Source)
    return;
  New.Worth = completenessOf(*Source);
  if (New.Header && Source->Damage.empty())
    dropUnusedSpace(*Source, KeepsEvents, New);
}

llvm::Error MergedFile::write(llvm::StringRef Frames, llvm::raw_ostream &Out) {
  // Sort the most complete copy of each recording first, so that unique keeps
  // that copy.
  llvm::sort(Parts, [](const Part &A, const Part &B) {
    return std::tuple(A.order(), B.Worth, A.Source.Name) <
           std::tuple(B.order(), A.Worth, B.Source.Name);
  });
  Parts.erase(
      llvm::unique(Parts, [](const Part &A,
                             const Part &B) { return A.order() == B.order(); }),
      Parts.end());
  put(Out, merged::Header{merged::Magic, merged::Version,
                          static_cast<uint32_t>(Parts.size() + 1)});
  // The frames come first, so that a truncated file still has its source lines.
  putEntry(Out, merged::Frames, "frames.json", Frames.size());
  Out << Frames;
  Progress Meter("merging", Parts.size());
  for (const Part &Input : Parts) {
    Meter.advance();
    if (!putRecording(Out, Input))
      return llvm::createStringError(Input.Source.label() +
                                     " was cut short while it was read");
  }
  return llvm::Error::success();
}

} // namespace gpuinstr
