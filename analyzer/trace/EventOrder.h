// Reads one process's events in order of time, using bounded memory. The file
// stores events in chunks. Each chunk comes from one writer and is only roughly
// sorted.
#ifndef GPUINSTR_ANALYZER_TRACE_EVENTORDER_H
#define GPUINSTR_ANALYZER_TRACE_EVENTORDER_H

#include "recording/Events.h"

namespace gpuinstr {

/// What the first pass (see Survey.h) found in a chunk that has events.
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
  /// With Calls or Work, events that start together keep the file's order.
  Calls,
  Work,
};

class EventOrder {
public:
  /// Spans must be sorted by FirstNs. About MostEvents events are kept in
  /// memory. If the chunks that overlap in time have more events than that,
  /// those chunks are read more than once.
  EventOrder(const Recording &Source, llvm::ArrayRef<ChunkSpan> Spans,
             Selection Wanted, size_t MostEvents);

  /// Returns the next event, or null at the end. The event is valid until the
  /// next call. Throws if the file has changed since the spans were found.
  const record::Event *next();
  size_t chunksLeft() const { return Unopened.size(); }

private:
  struct OpenChunk {
    const ChunkSpan *Span;
    /// The chunk's next events in reverse order, so that the earliest is at the
    /// back.
    std::vector<record::Event> Ahead = {};
    size_t Loaded = 0;
    bool HasMore = true;
  };

  bool comesBefore(const record::Event &A, const record::Event &B) const;
  bool isLater(const OpenChunk &A, const OpenChunk &B) const;
  void load(OpenChunk &Into) const;
  /// Pushes Open.back() onto the heap, after loading more events if needed.
  /// Drops the chunk if it has no events left.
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
