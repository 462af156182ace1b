// Presents a traced run as slices (intervals of time) on tracks, in order of
// time. The slices are streamed to a visitor, and each is dropped when it ends.
#ifndef GPUINSTR_ANALYZER_TRACE_TRACKS_H
#define GPUINSTR_ANALYZER_TRACE_TRACKS_H

#include "trace/Trace.h"

namespace gpuinstr {

/// One line of a timeline. The slices of a track nest. If a thread's or
/// stream's slices overlap without nesting, they are spread over several
/// tracks, called lanes.
struct Track {
  enum class Role : uint8_t { Thread, Counters, Stream, Memory };

  /// Tracks are numbered from 0 across all processes.
  uint32_t Id;
  size_t ProcessIndex;
  Role Is;
  /// The thread's slot, the stream's id or the memory pool's id.
  uint32_t Number;
  unsigned Lane;
  std::string Name;
  /// The device of a stream's track; null for other tracks.
  const Device *OnDevice;

  /// The sort key that orders the tracks of one process for display.
  int32_t order() const {
    return static_cast<int32_t>(Is) << 24 |
           static_cast<int32_t>(Number & 0xffffff);
  }
};

/// A message, as seen from either its send call or its receive call.
struct MessageEndpoint {
  Message Whole;
  bool IsSend;

  /// Messages are numbered from 1 across all processes.
  uint64_t id() const { return Whole.Index + 1; }
  const MessageEnd &own() const { return IsSend ? Whole.Send : Whole.Receive; }
  const MessageEnd &other() const {
    return IsSend ? Whole.Receive : Whole.Send;
  }
};

struct Slice {
  const Subject *Of;
  const Track *On;
  /// Times are measured from the start of the run.
  uint64_t StartNs;
  uint64_t EndNs;
  unsigned Depth = 0;
  uint64_t Bytes = 0;
  int64_t Status = 0;
  /// The launch configuration, if the slice is a kernel.
  const Shape *Launch = nullptr;
  /// An id that a call shares with the device work that it issued; 0 if there
  /// is none.
  uint64_t Link = 0;
  /// The call's messages. Sent messages leave at StartNs, and received messages
  /// arrive at EndNs.
  llvm::ArrayRef<MessageEndpoint> Messages = {};
  /// Slices are numbered from 1 across all processes. Device work has a
  /// sequence of its own, separate from all other slices.
  uint64_t Number = 0;
  /// For each CUDA or OpenCL event that this call waits for, the Number of the
  /// call that produced the event, or 0 if that call was not recorded. Valid
  /// only during TrackVisitor::begin.
  llvm::ArrayRef<uint64_t> Awaited = {};
  /// For device work, the graph node that was replayed; otherwise 0.
  uint64_t GraphNode = 0;
  /// For Subject::instanceName.
  format::RangeNameNumbers Numbers{};
  /// The collectives that the call starts. Valid only during
  /// TrackVisitor::begin.
  llvm::ArrayRef<record::CollectiveEvent> Collectives = {};

  bool isWork() const { return On->Is == Track::Role::Stream; }
};

/// Receives the tracks and slices of a run. A track is added before its first
/// use, and stays valid until the walk leaves the track's process.
class TrackVisitor {
public:
  virtual ~TrackVisitor() = default;

  virtual void addTrack(const Track &New) = 0;
  virtual void begin(const Slice &Interval) = 0;
  virtual void end(const Slice &) {}
  virtual void setMemory(const Track &Pool, uint64_t AtNs, uint64_t Bytes) = 0;
  /// Slice::Awaited is filled in only on request, because it takes memory for
  /// every event.
  virtual bool wantsWaits() const { return false; }
  /// See record::GraphEdgeEvent.
  virtual void addGraphEdge(size_t /*Process*/, uint64_t /*From*/,
                            uint64_t /*To*/) {}
};

/// The low bits of Slice::Link hold the call's sequence number, and the bits
/// above them hold a number for the call's thread.
constexpr unsigned LinkSequenceBits = 36;

/// Visits the tracks and slices of each process in turn.
void walkTracks(const Trace &Events, TrackVisitor &Visitor);

} // namespace gpuinstr

#endif
