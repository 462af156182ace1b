// Carries the host's ranges over to the streams. On a stream, an instance of a
// range lasts from the first to the last work that was issued inside it.
#ifndef GPUINSTR_ANALYZER_OUTPUT_HTML_STREAMRANGES_H
#define GPUINSTR_ANALYZER_OUTPUT_HTML_STREAMRANGES_H

#include "trace/Tracks.h"

namespace gpuinstr {

class StreamRanges {
public:
  struct Projection {
    /// The subject of the range on the host.
    const Subject *Of;
    /// The first lane of the stream.
    uint32_t TrackId;
    /// 0 for an outermost range.
    unsigned Depth;
    Span When;
  };
  using Sink = std::function<void(const Projection &)>;

  /// For each stream and depth, Emit gets spans in order that do not overlap.
  explicit StreamRanges(Sink Emit) : Emit(std::move(Emit)) {}

  void add(const Slice &Interval);
  void finish();

private:
  /// The instances of one range in one process.
  struct Instances {
    const Subject *Of = nullptr;
    /// Counts the instances that have begun.
    uint64_t Begun = 0;
    /// For each thread, the Slice::Link of its first call in each instance.
    std::map<uint64_t, std::vector<std::pair<uint64_t, uint64_t>>> FirstLinks;
  };
  struct Open {
    Projection Shown;
    const Range *In;
    uint64_t Instance;
  };

  void extend(const Slice &Work, const Range &In, const Instances &Own);

  Sink Emit;
  size_t Process = 0;
  std::map<const Range *, Instances> Ranges;
  /// Keyed by a stream's id, and by that and a depth.
  std::map<uint32_t, uint32_t> FirstLanes;
  std::map<std::pair<uint32_t, unsigned>, Open> Growing;
};

} // namespace gpuinstr

#endif
