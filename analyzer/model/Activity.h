// One process's calls and device work, joined, and when its devices were idle.
#ifndef GPUINSTR_ANALYZER_MODEL_ACTIVITY_H
#define GPUINSTR_ANALYZER_MODEL_ACTIVITY_H

#include "model/Profile.h"

namespace gpuinstr {

/// From the start of the run.
struct Span {
  uint64_t StartNs;
  uint64_t EndNs;

  uint64_t ns() const { return minus(EndNs, StartNs); }
};

struct DeviceWork;

struct HostCall : Span {
  const Subject *Of;
  uint32_t Thread;
  uint64_t Sequence;
  /// What it allocated or freed.
  uint64_t Address;
  /// The first work that it issued, and the same thread's calls around it.
  const DeviceWork *Work = nullptr;
  const HostCall *Previous = nullptr;
  const HostCall *Next = nullptr;
};

struct DeviceWork : Span {
  const Subject *Of;
  uint32_t Thread;
  bool IsPageable;
  uint64_t Sequence;
  uint64_t Bytes;
  const HostCall *Call = nullptr;
  /// Other work ran at the same time.
  bool Overlaps = false;
};

class Activity {
public:
  /// Damaged events become a note of the run.
  Activity(Profile &Run, size_t ProcessIndex);
  Activity(const Activity &) = delete;

  /// By thread, and then in order. Ranges are left out.
  const std::vector<HostCall> &calls() const { return Calls; }
  /// In order of start.
  const std::vector<DeviceWork> &work() const { return Work; }
  /// The first to start then or later; null if none does.
  const DeviceWork *workFrom(uint64_t Ns) const;
  /// The time in which no device ran anything, and no counters were collected.
  uint64_t idleNs(Span Within) const;

private:
  /// A slot passes to a new thread after each of these sequence numbers.
  void join(const std::set<std::pair<uint32_t, uint64_t>> &LastOfThreads);
  void mergeBusySpans();
  uint64_t busyBefore(uint64_t Ns) const;

  std::vector<HostCall> Calls;
  std::vector<DeviceWork> Work;
  std::vector<Span> Busy;
  /// The length of all spans up to each, and with it.
  std::vector<uint64_t> BusySoFar;
};

} // namespace gpuinstr

#endif
