// The events in a recording's event chunks.
#ifndef GPUINSTR_CONTRACT_EVENTLAYOUT_H
#define GPUINSTR_CONTRACT_EVENTLAYOUT_H

#include "contract/FileLayout.h"

namespace gpuinstr::format {

/// An event is stored as its kind, its length and then its fields in LEB128.
/// Trailing fields that are 0 are left out. A field whose name ends in Step is
/// the zigzag-coded difference from the previous event in the chunk.
enum class EventKind : uint8_t {
  Call = 1,
  Work = 2,
  ThreadStart = 3,
  /// If a launch was counted, it has that launch's sequence number, and the
  /// fields of a Work up to WorkShape.
  Collection = 4,
  Memory = 5,
  /// A further message of a call, which the call's own event cannot hold. It
  /// has the same fields as a Call.
  Message = 6,
  /// Names one CUDA or OpenCL event that a call waits for. It has the call's
  /// start and sequence number.
  Wait = 7,
  GraphEdge = 8,
  /// An instance of a range whose name is a pattern.
  NumberedRange = 9,
  /// The program has read an OpenCL event's times. It has the sequence number
  /// of the thread's last call.
  TimerRead = 10,
};

/// Every event begins with these three fields.
enum EventField : uint8_t { StartStep, SequenceStep, Duration };
enum CallField : uint8_t {
  CallOperation = Duration + 1,
  CallBytes,
  /// The call's status, zigzag coded.
  CallStatus,
  /// The address that the call allocated or freed. For a call with
  /// Trait::GivesEvent, it is the handle of that event.
  CallHandle,
  /// A communicator's id, shifted left by MessageRoleBits, with a MessageRole
  /// in the low bits. It is 0 for a collective that says nothing about clocks.
  CallChannel,
  /// The peer's rank in the job. For a collective, this is the root's rank in
  /// the communicator plus one, or 0.
  CallPeer,
  /// The message's tag. For a collective, this is its sequence number within
  /// the communicator, or the communicator's id if there is no channel.
  CallTag,
  /// How long before this call the receive was posted. For a collective, this
  /// is a gpuinstr_collective.
  CallPostedNs,
  CallFieldCount
};
enum WorkField : uint8_t {
  WorkTotals = Duration + 1,
  WorkThread,
  WorkShape,
  WorkBytes,
  WorkQueuedNs,
  /// The two halves of CUPTI's id of a graph node.
  WorkGraph,
  WorkNode,
  WorkFieldCount
};
/// The numbers that fill the pattern follow the operation, in order.
enum NumberedRangeField : uint8_t {
  RangeOperation = Duration + 1,
  RangeNumbers
};
enum ThreadStartField : uint8_t { SystemThreadId = Duration + 1 };
enum MemoryField : uint8_t { MemoryPool = Duration + 1, MemoryLiveBytes };
enum WaitField : uint8_t { AwaitedHandle = Duration + 1 };
/// The node EdgeTo starts only after EdgeFrom has finished. An edge from 0 says
/// that the graph has nested graphs, whose inner edges are unknown.
enum GraphEdgeField : uint8_t { EdgeFrom = Duration + 1, EdgeTo };

} // namespace gpuinstr::format

#endif
