// The events of a traced process, as typed values. Times are on the clock of
// that process.
#ifndef GPUINSTR_ANALYZER_RECORDING_EVENTS_H
#define GPUINSTR_ANALYZER_RECORDING_EVENTS_H

#include "contract/RangeNames.h"
#include "recording/InputFile.h"
#include "recording/Recording.h"

#include <variant>

namespace gpuinstr::record {

/// A call on the host, or a range.
struct CallEvent {
  uint32_t Operation;
  uint64_t Bytes;
  int64_t Status;
  /// The address that the call allocated or freed, or the handle of the event
  /// that it gave the program.
  uint64_t Handle;
};

/// An instance of a range whose name is a pattern.
struct NumberedRangeEvent {
  uint32_t Operation;
  format::RangeNameNumbers Numbers;
};

/// A kernel, copy or fill on a device.
struct WorkEvent {
  uint32_t Totals;
  uint32_t Shape;
  uint64_t Bytes;
  /// The graph node whose replay this work is, or 0.
  uint64_t GraphNode;
};

/// A call has sent or received a message, or taken part in a collective.
struct MessageEvent {
  uint32_t Operation;
  uint32_t Communicator;
  uint32_t Peer;
  /// The message's tag. For a collective, this is its sequence number within
  /// the communicator.
  uint32_t Tag;
  uint64_t Bytes;
  /// How long before the call the receive was posted.
  uint64_t PostedNs;
  format::MessageRole Role;
};

/// A call has started an MPI collective.
struct CollectiveEvent {
  uint32_t Communicator;
  /// A gpuinstr_collective.
  uint32_t Kind;
  /// A rank in the communicator, or in its remote group.
  std::optional<uint32_t> Root;
  uint64_t Bytes;
};

/// A call waits for a CUDA or OpenCL event. The handle is 0 for an event that
/// does not come from a GPU call.
struct WaitEvent {
  uint64_t Handle;
};

/// The graph node To starts only after the node From has finished. If From is
/// 0, the graph that holds To has nested graphs, whose inner edges are unknown.
struct GraphEdgeEvent {
  uint64_t From;
  uint64_t To;
};

/// A new thread has taken over the thread slot.
struct ThreadStartEvent {
  uint64_t SystemId;
};

/// The program was held up so that counters could be collected.
struct CollectionEvent {
  /// These two are those of the launch that was counted, or 0.
  uint32_t Totals;
  uint32_t Shape;
};

/// The program has read an OpenCL event's times, after the call.
struct TimerReadEvent {};

/// The amount of memory in use has changed.
struct MemoryEvent {
  uint32_t Pool;
  uint64_t LiveBytes;
};

struct Event {
  uint64_t StartNs;
  uint64_t DurationNs;
  /// Sequence and Thread together identify a call. The call's work, messages
  /// and waits carry the same values.
  uint64_t Sequence;
  uint32_t Thread;
  std::variant<CallEvent, WorkEvent, MessageEvent, WaitEvent, GraphEdgeEvent,
               ThreadStartEvent, CollectionEvent, MemoryEvent,
               NumberedRangeEvent, CollectiveEvent, TimerReadEvent>
      What;

  bool isCallOrRange() const {
    return std::holds_alternative<CallEvent>(What) ||
           std::holds_alternative<NumberedRangeEvent>(What);
  }
};

class EventReader {
public:
  explicit EventReader(const Recording &Source)
      : File(Source.Place), FromNs(Source.keptFromNs()) {}

  /// Replaces Into with a chunk's events, in the order in which they were
  /// written. Returns false if the chunk is damaged; Into then holds the events
  /// before the damage.
  bool read(const Recording::Chunk &Chunk, std::vector<Event> &Into);

private:
  InputFile File;
  const uint64_t FromNs;
};

} // namespace gpuinstr::record

#endif
