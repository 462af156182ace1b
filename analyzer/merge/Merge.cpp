#include "merge/Merge.h"

#include "export/Exports.h"
#include "model/InputFile.h"
#include "model/Progress.h"
#include "model/Symbols.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

/// What goes in for one recording.
struct Plan {
  Stored Source;
  /// Empty for one that is not a recording at all.
  std::optional<format::FileHeader> Header;
  /// Only their used bytes are kept. A damaged recording has none, and is
  /// copied.
  std::vector<Recording::Chunk> Chunks;
  bool IsCopied = true;
  uint64_t Size = 0;
  Wholeness Worth;

  auto order() const {
    return std::tuple(Header ? identityOf(*Header) : ProcessIdentity(),
                      Header ? "" : Source.Name, Header ? 0 : Size);
  }
};

void planChunks(const Recording &Source, bool KeepsEvents, Plan &Into) {
  format::FileHeader &Header = *Into.Header;
  Into.IsCopied = false;
  Into.Size = Header.FirstChunkOffset = sizeof Header;
  for (const Recording::Chunk &Next : Source.Chunks)
    if (Next.Size && (KeepsEvents || !Next.holdsEvents())) {
      Into.Chunks.push_back(Next);
      Into.Size += sizeof(format::ChunkHeader) + Next.Size;
    }
  Header.FileSize = Into.Size;
  if (!KeepsEvents && Source.isIn(format::Mode::Trace))
    Header.Mode = static_cast<uint32_t>(format::Mode::Profile);
}

llvm::Error addPlans(const RunFiles &Run, bool KeepsEvents,
                     llvm::json::Object &Frames, std::vector<Plan> &Plans,
                     std::vector<std::string> &Faults) {
  llvm::Expected<Contents> Found = listContents(Run.Recordings);
  if (!Found)
    return Found.takeError();
  llvm::append_range(Faults, Found->Faults);
  Symbols Lines(Run.Folder, Found->Frames);
  Progress Meter("reading recordings", Found->Recordings.size());
  for (const Stored &Next : Found->Recordings) {
    Meter.advance();
    if (!InputFile(Next).isOpen()) {
      Faults.push_back("cannot read " + Next.label() + ": " +
                       std::strerror(errno));
      continue;
    }
    Plan &New =
        Plans.emplace_back(Plan{Next,
                                llvm::expectedToOptional(readHeader(Next)),
                                {},
                                true,
                                Next.Size,
                                {}});
    llvm::Expected<Recording> Source = readRecording(Next);
    if (Source.errorIsA<NewerFormat>())
      return Source.takeError();
    if (!Source) {
      llvm::consumeError(Source.takeError());
      continue;
    }
    Lines.addAllOf(*Source, Frames);
    New.Worth = wholenessOf(*Source);
    if (New.Header && Source->Damage.empty())
      planChunks(*Source, KeepsEvents, New);
  }
  return llvm::Error::success();
}

template <typename Value> void put(llvm::raw_ostream &Out, const Value &Plain) {
  Out.write(reinterpret_cast<const char *>(&Plain), sizeof Plain);
}

void putEntry(llvm::raw_ostream &Out, merged::EntryKind Kind,
              const std::string &Name, uint64_t Size) {
  put(Out, merged::Entry{Kind, static_cast<uint32_t>(Name.size()), Size});
  Out << Name;
}

/// False if the file has become shorter.
bool putRecording(llvm::raw_ostream &Out, const Plan &Next) {
  InputFile File(Next.Source);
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
  putEntry(Out, merged::Recording, Next.Source.Name, Next.Size);
  if (Next.IsCopied)
    return Copy(0, Next.Size);
  put(Out, *Next.Header);
  return llvm::all_of(Next.Chunks, [&](const Recording::Chunk &Part) {
    put(Out, format::ChunkHeader{
                 format::ChunkMagic, Part.Kind,
                 static_cast<uint32_t>(sizeof(format::ChunkHeader) + Part.Size),
                 Part.Thread, Part.Size});
    return Copy(Part.Offset, Part.Size);
  });
}

} // namespace

llvm::Expected<std::vector<std::string>>
writeMerged(const std::vector<RunFiles> &Inputs, bool KeepsEvents,
            const std::string &Path) {
  llvm::json::Object Frames;
  std::vector<Plan> Plans;
  std::vector<std::string> Faults;
  for (const RunFiles &Run : Inputs)
    if (llvm::Error Failure = addPlans(Run, KeepsEvents, Frames, Plans, Faults))
      return Failure;
  // Of copies of one recording, the best comes first, and stays.
  llvm::sort(Plans, [](const Plan &A, const Plan &B) {
    return std::tuple(A.order(), B.Worth, A.Source.Name) <
           std::tuple(B.order(), A.Worth, B.Source.Name);
  });
  Plans.erase(
      llvm::unique(Plans, [](const Plan &A,
                             const Plan &B) { return A.order() == B.order(); }),
      Plans.end());
  std::string Text;
  llvm::raw_string_ostream(Text) << llvm::json::Value(std::move(Frames));
  const Plan *Shrunk = nullptr;
  if (llvm::Error Failure = writeFile(Path, [&](llvm::raw_ostream &Out) {
        put(Out, merged::Header{merged::Magic, merged::Version,
                                static_cast<uint32_t>(Plans.size() + 1)});
        // First, so that a file that is cut short keeps its lines.
        putEntry(Out, merged::Frames, "frames.json", Text.size());
        Out << Text;
        Progress Meter("merging", Plans.size());
        for (const Plan &Next : Plans) {
          Meter.advance();
          Shrunk = putRecording(Out, Next) ? Shrunk : &Next;
        }
      }))
    return Failure;
  if (Shrunk)
    return llvm::createStringError(Shrunk->Source.label() +
                                   " was cut short while it was read");
  return Faults;
}

} // namespace gpuinstr
