// A flight recorder's full event chunks, which are written over once they are
// old enough. One thread at a time may use it.
#ifndef GPUINSTR_RUNTIME_CORE_CHUNKRING_H
#define GPUINSTR_RUNTIME_CORE_CHUNKRING_H

#include "contract/RecordingLayout.h"
#include "core/Os.h"

#include <deque>

namespace gpuinstr {

class ChunkRing {
public:
  struct Retired {
    format::ChunkHeader *Chunk;
    /// None of its events ended later.
    uint64_t AtNs;
  };

  /// The chunk stays mapped, but takes none of the process's memory.
  void add(format::ChunkHeader *Full) {
    os::releasePages(Full, Full->Size);
    Oldest.push_back({Full, os::monotonicNs()});
  }

  /// Empty if no chunk has been full for that long.
  std::optional<Retired> takeOlderThan(uint64_t Ns) {
    if (Oldest.empty() || os::monotonicNs() - Oldest.front().AtNs < Ns)
      return std::nullopt;
    const Retired Taken = Oldest.front();
    Oldest.pop_front();
    return Taken;
  }

private:
  std::deque<Retired> Oldest;
};

} // namespace gpuinstr

#endif
