#include "model/InputFile.h"
#include "model/Progress.h"
#include "model/Recording.h"

#include "llvm/ADT/STLExtras.h"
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

Event stepped(Event Next, const ClockSteps &Steps) {
  const uint64_t EndNs =
      Steps.apply(Next.StartNs + Next.Fields[format::Duration]);
  Next.StartNs = Steps.apply(Next.StartNs);
  Next.Fields[format::Duration] = EndNs - Next.StartNs;
  return Next;
}

/// False if some of the chunk is damaged.
bool readChunk(const Recording &Source, InputFile &File,
               const Recording::Chunk &Chunk,
               llvm::function_ref<void(const Event &)> Visit) {
  if (!Chunk.holdsEvents())
    return true;
  llvm::StringRef Bytes = File.read(Chunk.Offset, Chunk.Size);
  const bool IsAllThere = Bytes.size() == Chunk.Size;
  Event Next{{}, Chunk.Thread, 0, 0, {}};
  while (const auto Head = take<std::array<uint8_t, 2>>(Bytes)) {
    const auto [Kind, Length] = *Head;
    if (Length > Bytes.size() || !decodeFields(Bytes.take_front(Length), Next))
      return false;
    Bytes = Bytes.drop_front(Length);
    Next.Kind = static_cast<format::EventKind>(Kind);
    Visit(Source.Steps.List.empty() ? Next : stepped(Next, Source.Steps));
  }
  return IsAllThere && Bytes.empty();
}

llvm::Error damageIn(const Recording &Source, bool IsWhole) {
  if (IsWhole)
    return llvm::Error::success();
  return llvm::createStringError("some events in " + Source.Place.label() +
                                 " are damaged, and are left out");
}

bool comesLater(const Event &A, const Event &B) {
  // Of two that begin and end together, the outer one was written last.
  return std::tie(B.StartNs, A.Fields[format::Duration], A.Sequence) <
         std::tie(A.StartNs, B.Fields[format::Duration], B.Sequence);
}

/// Merges the chunks that have been read and not yet used up.
class OpenChunks {
public:
  void add(std::vector<Event> Events) {
    if (Events.empty())
      return;
    std::reverse(Events.begin(), Events.end());
    llvm::stable_sort(Events, comesLater);
    Chunks.push_back(std::move(Events));
    std::push_heap(Chunks.begin(), Chunks.end(), isLater);
  }

  /// With no limit, visits all.
  void visitBefore(std::optional<uint64_t> Ns,
                   llvm::function_ref<void(const Event &)> Visit) {
    while (!Chunks.empty() && (!Ns || Chunks.front().back().StartNs < *Ns)) {
      std::pop_heap(Chunks.begin(), Chunks.end(), isLater);
      Visit(Chunks.back().back());
      Chunks.back().pop_back();
      if (Chunks.back().empty())
        Chunks.pop_back();
      else
        std::push_heap(Chunks.begin(), Chunks.end(), isLater);
    }
  }

private:
  static bool isLater(const std::vector<Event> &A,
                      const std::vector<Event> &B) {
    return comesLater(A.back(), B.back());
  }

  /// Each has its earliest event last.
  std::vector<std::vector<Event>> Chunks;
};

} // namespace

llvm::Error forEachEvent(const Recording &Source,
                         llvm::function_ref<void(const Event &)> Visit) {
  InputFile File(Source.Place);
  Progress Meter("reading events", Source.Chunks.size());
  bool IsWhole = true;
  for (const Recording::Chunk &Chunk : Source.Chunks) {
    IsWhole &= readChunk(Source, File, Chunk, Visit);
    Meter.advance();
  }
  return damageIn(Source, IsWhole);
}

llvm::Error forEachEventInOrder(const Recording &Source,
                                llvm::function_ref<void(const Event &)> Survey,
                                llvm::function_ref<void(const Event &)> Visit) {
  InputFile File(Source.Place);
  // The first pass is the quicker by about this much.
  constexpr uint64_t VisitCost = 20;
  Progress Meter("reading events", Source.Chunks.size() * (1 + VisitCost));
  bool IsWhole = true;
  std::multimap<uint64_t, const Recording::Chunk *> ByEarliest;
  for (const Recording::Chunk &Chunk : Source.Chunks) {
    uint64_t Earliest = UINT64_MAX;
    IsWhole &= readChunk(Source, File, Chunk, [&](const Event &Next) {
      Earliest = std::min(Earliest, Next.StartNs);
      Survey(Next);
    });
    ByEarliest.emplace(Earliest, &Chunk);
    Meter.advance();
  }
  OpenChunks Open;
  for (const auto &[Earliest, Chunk] : ByEarliest) {
    Open.visitBefore(Earliest, Visit);
    std::vector<Event> Events;
    IsWhole &= readChunk(Source, File, *Chunk,
                         [&](const Event &Next) { Events.push_back(Next); });
    Open.add(std::move(Events));
    Meter.advance(VisitCost);
  }
  Open.visitBefore(std::nullopt, Visit);
  return damageIn(Source, IsWhole);
}

} // namespace gpuinstr
