// Reads one process's events in order of time, within a bound on memory. The
// file has them in chunks, each of one writer and only roughly in order.
#ifndef GPUINSTR_ANALYZER_TRACE_EVENTORDER_H
#define GPUINSTR_ANALYZER_TRACE_EVENTORDER_H

#include "recording/Events.h"

namespace gpuinstr {

/// What a first reading found in a chunk that has events.
struct ChunkSpan {
  const Recording::Chunk *Chunk;
  /// The earliest and the latest start of an event.
  uint64_t FirstNs;
  uint64_t LastNs;
  size_t Events;
};

enum class Selection : uint8_t {
  /// Of events that start together, waits come first and then the longest, so
  /// that an enclosing call comes before the calls inside it.
  AllButMessages,
  /// For these two, events that start together keep the file's order.
  Calls,
  Work,
};

class EventOrder {
public:
  /// Spans is in order of FirstNs. It holds about MostEvents at a time, and
  /// reads chunks more than once if that is too few for all that overlap.
  EventOrder(const Recording &Source, llvm::ArrayRef<ChunkSpan> Spans,
             Selection Wanted, size_t MostEvents);

  /// Null at the end. The event is valid until the next call. Throws if the
  /// file has changed since the spans were found.
  const record::Event *next();
  size_t chunksLeft() const { return Unopened.size(); }

private:
  struct OpenChunk {
    const ChunkSpan *Span;
    /// Its next events in order, the earliest last.
    std::vector<record::Event> Ahead = {};
    size_t Loaded = 0;
    bool HasMore = true;
  };

  bool comesBefore(const record::Event &A, const record::Event &B) const;
  bool isLater(const OpenChunk &A, const OpenChunk &B) const;
  void load(OpenChunk &Into) const;
  /// Puts the last of Open into the heap, or drops it if it is used up.
  void settleLast();

  const Recording &Source;
  const Selection Wanted;
  llvm::ArrayRef<ChunkSpan> Unopened;
  size_t MostPerChunk;
  /// A heap, with the chunk whose next event is earliest in front.
  std::vector<OpenChunk> Open;
  record::Event Current{};
};

} // namespace gpuinstr

#endif
