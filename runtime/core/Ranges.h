// Named ranges. A pushed range belongs to its thread; a started one to the
// process, and may end on any thread.
#ifndef GPUINSTR_RUNTIME_CORE_RANGES_H
#define GPUINSTR_RUNTIME_CORE_RANGES_H

#include "contract/RangeNames.h"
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
  /// The time spent collecting counters before it began.
  uint64_t CollectionNs = 0;
  /// Set if its name is a pattern.
  format::RangeNameNumbers Numbers{};
  /// It is one of the instances that are to be recorded.
  bool HoldsWindow = false;
};

class StartedRanges {
public:
  /// Returns a handle, which is never 0.
  uint64_t add(const OpenRange &Range);
  std::optional<OpenRange> remove(uint64_t Handle);

  /// Changes whenever a range starts or ends.
  uint64_t version() const { return Version.load(std::memory_order_acquire); }

  struct Newest {
    OpenRange OfThread;
    uint32_t OfProcess = 0;
  };
  GPUINSTR_SLOW_PATH Newest newest(uint32_t Thread);

private:
  std::atomic<uint64_t> Version{0};
  std::mutex Lock;
  std::map<uint64_t, OpenRange> ByHandle;
  uint64_t LastHandle = 0;
};

/// The ranges as one thread sees them.
class ThreadRanges {
public:
  ThreadRanges(StartedRanges &Started, uint32_t Thread)
      : Started(Started), Thread(Thread) {}

  static constexpr size_t Deepest = 256;

  bool isFull() const { return Pushed.size() == Deepest; }
  /// If the stack is full, only the depth is kept.
  void push(const OpenRange &Range);
  /// Null if the domain has none pushed.
  std::optional<OpenRange> pop(const void *Domain);
  void clear();

  /// The range that a call falls in. The thread's pushed range wins, unless the
  /// thread has started one since.
  uint32_t current() {
    if (const uint64_t Version = Started.version(); Version != SeenVersion) {
      Seen = Started.newest(Thread);
      SeenVersion = Version;
    }
    if (!Pushed.empty() && Pushed.back().StartNs > Seen.OfThread.StartNs)
      return Pushed.back().Id;
    return Seen.OfThread.StartNs ? Seen.OfThread.Id : Seen.OfProcess;
  }

private:
  StartedRanges &Started;
  const uint32_t Thread;
  uint64_t SeenVersion = 0;
  StartedRanges::Newest Seen;
  std::vector<OpenRange> Pushed;
  /// Pushes past the limit, which a program that never pops will reach.
  size_t UntrackedPushes = 0;
};

} // namespace gpuinstr

#endif
