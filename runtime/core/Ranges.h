// Named ranges. A pushed range belongs to its thread; a started one to the
// process, and may end on any thread.
#ifndef GPUINSTR_RUNTIME_CORE_RANGES_H
#define GPUINSTR_RUNTIME_CORE_RANGES_H

#include "core/WorkLog.h"

#include <map>

namespace gpuinstr {

struct OpenRange {
  uint32_t Id = 0;
  /// Ranges pushed in different NVTX domains are popped independently.
  const void *Domain = nullptr;
  /// Operation 0 if it began while recording was stopped.
  CallId Call;
  uint64_t StartNs = 0;
};

class StartedRanges {
public:
  /// Returns a handle, which is never 0.
  uint64_t add(const OpenRange &Range);
  std::optional<OpenRange> remove(uint64_t Handle);

  /// The range that a thread's call falls in. Its own pushed range wins, unless
  /// the thread has started one since.
  uint32_t current(uint32_t Thread, const OpenRange *Pushed) {
    if (Count.load(std::memory_order_relaxed) == 0)
      return Pushed ? Pushed->Id : 0;
    return currentAmongStarted(Thread, Pushed);
  }

private:
  uint32_t currentAmongStarted(uint32_t Thread, const OpenRange *Pushed);

  std::atomic<size_t> Count{0};
  std::mutex Lock;
  std::map<uint64_t, OpenRange> ByHandle;
  uint64_t LastHandle = 0;
};

} // namespace gpuinstr

#endif
