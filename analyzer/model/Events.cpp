#include "model/InputFile.h"
#include "model/Recording.h"

#include "llvm/Support/LEB128.h"

namespace gpuinstr {
namespace {

/// Next still holds the chunk's last start and sequence number.
bool decodeFields(llvm::StringRef Body, Event &Next) {
  Next.Fields = {};
  const uint8_t *At = Body.bytes_begin();
  for (uint64_t &Field : Next.Fields) {
    if (At == Body.bytes_end())
      break;
    const char *Error = nullptr;
    Field = llvm::decodeULEB128AndInc(At, Body.bytes_end(), &Error);
    if (Error)
      return false;
  }
  Next.StartNs += format::unzigzag(Next.Fields[format::StartStep]);
  Next.Sequence += format::unzigzag(Next.Fields[format::SequenceStep]);
  return true;
}

} // namespace

llvm::Error forEachEvent(const Recording &Source,
                         llvm::function_ref<void(const Event &)> Visit) {
  InputFile File(Source.FilePath);
  bool Whole = true;
  for (const Recording::EventChunk &Chunk : Source.EventChunks) {
    llvm::StringRef Bytes = File.read(Chunk.Offset, Chunk.Size);
    Whole &= Bytes.size() == Chunk.Size;
    Event Next{{}, Chunk.Thread, 0, 0, {}};
    while (const auto Head = take<std::array<uint8_t, 2>>(Bytes)) {
      const auto [Kind, Length] = *Head;
      if (Length > Bytes.size() ||
          !decodeFields(Bytes.take_front(Length), Next))
        break;
      Bytes = Bytes.drop_front(Length);
      Next.Kind = static_cast<format::EventKind>(Kind);
      Visit(Next);
    }
    Whole &= Bytes.empty();
  }
  if (!Whole)
    return llvm::createStringError("some events in " + Source.FilePath +
                                   " are damaged, and are left out");
  return llvm::Error::success();
}

} // namespace gpuinstr
