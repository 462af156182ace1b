// A traced run as slices on tracks, in order of time. It streams: nothing is
// kept of a slice that has ended.
#ifndef GPUINSTR_ANALYZER_TRACE_TRACKS_H
#define GPUINSTR_ANALYZER_TRACE_TRACKS_H

#include "trace/Trace.h"

namespace gpuinstr {

/// Its slices nest. A thread or stream whose slices overlap in any other way
/// has several, as lanes.
struct Track {
  enum class Role : uint8_t { Thread, Counters, Stream, Memory };

  /// From 0, over the whole run.
  uint32_t Id;
  size_t ProcessIndex;
  Role Is;
  /// A thread's slot, a stream's id or a memory pool's.
  uint32_t Number;
  unsigned Lane;
  std::string Name;
  /// Null on the host, and for OpenCL's memory.
  const Device *OnDevice;

  /// Where it is shown among its process's.
  int32_t order() const {
    return static_cast<int32_t>(Is) << 24 |
           static_cast<int32_t>(Number & 0xffffff);
  }
};

/// A message, as one of its two calls sees it.
struct Passing {
  Message Whole;
  bool IsSend;

  /// From 1, over the whole run.
  uint64_t id() const { return Whole.Index + 1; }
  const MessageEnd &own() const { return IsSend ? Whole.Send : Whole.Receive; }
  const MessageEnd &other() const {
    return IsSend ? Whole.Receive : Whole.Send;
  }
};

struct Slice {
  const Subject *Of;
  const Track *On;
  /// From the start of the run.
  uint64_t StartNs;
  uint64_t EndNs;
  unsigned Depth = 0;
  uint64_t Bytes = 0;
  int64_t Status = 0;
  /// Of a kernel.
  const Shape *Launch = nullptr;
  /// The same for a call and the work that it issued; 0 for none.
  uint64_t Link = 0;
  /// They leave at its start, and arrive at its end.
  llvm::ArrayRef<Passing> Messages = {};
  /// From 1, over the whole run. Work is numbered apart from all other slices.
  uint64_t Number = 0;
  /// The numbers of the calls that gave the events which this call waits for.
  /// It is 0 for an event that no recorded call gave. Valid only during begin.
  llvm::ArrayRef<uint64_t> Awaited = {};
  /// For work: the graph node that it is a replay of, or 0.
  uint64_t GraphNode = 0;

  bool isWork() const { return On->Is == Track::Role::Stream; }
};

/// A track is added before its first use, and lasts as long as its process is
/// walked.
class TrackVisitor {
public:
  virtual ~TrackVisitor() = default;

  virtual void addTrack(const Track &New) = 0;
  virtual void begin(const Slice &Next) = 0;
  virtual void end(const Slice &) {}
  virtual void setMemory(const Track &Pool, uint64_t AtNs, uint64_t Bytes) = 0;
  /// Slice::Awaited is filled in only on request, because it takes memory for
  /// every event.
  virtual bool wantsWaits() const { return false; }
  /// See record::GraphEdgeEvent.
  virtual void addGraphEdge(size_t /*Process*/, uint64_t /*From*/,
                            uint64_t /*To*/) {}
};

/// A link has the call's sequence number in this many bits, under its thread.
constexpr unsigned LinkSequenceBits = 36;

/// Goes through one process after another.
void walkTracks(const Trace &Events, TrackVisitor &Visitor);

} // namespace gpuinstr

#endif
