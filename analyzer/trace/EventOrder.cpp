#include "trace/EventOrder.h"

#include "llvm/ADT/STLExtras.h"

#include <queue>
#include <stdexcept>

namespace gpuinstr {
namespace {

using record::Event;

/// Returns the largest number of chunks whose events overlap at any one time.
size_t widestOverlap(llvm::ArrayRef<ChunkSpan> Spans) {
  std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> Ends;
  size_t Widest = 1;
  for (const ChunkSpan &Span : Spans) {
    while (!Ends.empty() && Ends.top() < Span.FirstNs)
      Ends.pop();
    Ends.push(Span.LastNs);
    Widest = std::max(Widest, Ends.size());
  }
  return Widest;
}

bool isSelected(const Event &Read, Selection Wanted) {
  if (Wanted == Selection::AllButMessages)
    return !std::holds_alternative<record::MessageEvent>(Read.What);
  return Wanted == Selection::Calls
             ? Read.isCallOrRange()
             : std::holds_alternative<record::WorkEvent>(Read.What);
}

} // namespace

EventOrder::EventOrder(const Recording &Source, llvm::ArrayRef<ChunkSpan> Spans,
                       Selection Wanted, size_t MostEvents)
    : Source(Source), Wanted(Wanted), Unopened(Spans),
      MostPerChunk(std::max<size_t>(MostEvents / widestOverlap(Spans), 16)) {}

bool EventOrder::comesBefore(const Event &A, const Event &B) const {
  if (A.StartNs != B.StartNs || Wanted != Selection::AllButMessages)
    return A.StartNs < B.StartNs;
  const auto Rank = [](const Event &Tied) {
    const bool DescribesCall =
        std::holds_alternative<record::WaitEvent>(Tied.What) ||
        std::holds_alternative<record::CollectiveEvent>(Tied.What);
    // Of two calls that also end together, the outer one was written last.
    return std::tuple(DescribesCall, Tied.DurationNs, Tied.Sequence);
  };
  return Rank(A) > Rank(B);
}

bool EventOrder::isLater(const OpenChunk &A, const OpenChunk &B) const {
  return comesBefore(B.Ahead.back(), A.Ahead.back()) ||
         (!comesBefore(A.Ahead.back(), B.Ahead.back()) &&
          B.Span->Chunk < A.Span->Chunk);
}

void EventOrder::load(OpenChunk &Into) const {
  std::vector<Event> Events;
  Events.reserve(Into.Span->Events);
  // The file is opened for each chunk, because a job may have more processes
  // than we can keep open files.
  record::EventReader(Source).read(*Into.Span->Chunk, Events);
  if (Events.size() != Into.Span->Events)
    throw std::runtime_error(Source.Place.label() +
                             " has changed while it was read");
  llvm::erase_if(Events,
                 [&](const Event &Read) { return !isSelected(Read, Wanted); });
  const auto InOrder = [&](const Event &A, const Event &B) {
    return comesBefore(A, B);
  };
  if (!llvm::is_sorted(Events, InOrder))
    llvm::stable_sort(Events, InOrder);
  const auto Taken = llvm::ArrayRef(Events)
                         .drop_front(std::min(Into.Loaded, Events.size()))
                         .take_front(MostPerChunk);
  Into.Ahead.assign(Taken.rbegin(), Taken.rend());
  Into.Loaded += Taken.size();
  Into.HasMore = Into.Loaded < Events.size();
}

void EventOrder::settleLast() {
  if (Open.back().Ahead.empty() && Open.back().HasMore)
    load(Open.back());
  if (Open.back().Ahead.empty())
    Open.pop_back();
  else
    std::push_heap(Open.begin(), Open.end(),
                   [this](const OpenChunk &A, const OpenChunk &B) {
                     return isLater(A, B);
                   });
}

const Event *EventOrder::next() {
  while (!Unopened.empty() &&
         (Open.empty() ||
          Unopened.front().FirstNs <= Open.front().Ahead.back().StartNs)) {
    Open.push_back({&Unopened.front()});
    Unopened = Unopened.drop_front();
    settleLast();
  }
  if (Open.empty())
    return nullptr;
  std::pop_heap(
      Open.begin(), Open.end(),
      [this](const OpenChunk &A, const OpenChunk &B) { return isLater(A, B); });
  Current = Open.back().Ahead.back();
  Open.back().Ahead.pop_back();
  settleLast();
  return &Current;
}

} // namespace gpuinstr
