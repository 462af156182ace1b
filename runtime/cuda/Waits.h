// Works out what each CUDA call that waits or polls shows to have finished.
#ifndef GPUINSTR_RUNTIME_CUDA_WAITS_H
#define GPUINSTR_RUNTIME_CUDA_WAITS_H

#include "core/Call.h"
#include "core/EventMarks.h"
#include "cuda/Topology.h"

#include <unordered_set>

namespace gpuinstr::cuda {

class Waits {
public:
  static constexpr unsigned WaitFlags = GPUINSTR_BLOCKS | GPUINSTR_POLLS;

  Waits(Tickets &Issued, Topology &Devices, const Driver &Api)
      : Issued(Issued), Devices(Devices), Api(Api) {}

  static bool concerns(const Call &Open) {
    return (Open.Flags & WaitFlags) || Open.Kind == GPUINSTR_KIND_EVENT;
  }
  GPUINSTR_SIDE_PATH void begin(Call &Open);
  /// After a call that succeeded.
  GPUINSTR_SIDE_PATH void end(const Call &Open);
  /// False if the latest call that recorded this event was excluded or paused.
  bool wasRecordedInTrace(uint64_t Event) {
    if (!HasIgnored.load(std::memory_order_relaxed))
      return true;
    const std::lock_guard Guard(IgnoredLock);
    return !ByIgnoredCalls.count(Event);
  }

private:
  void noteRecording(const Call &Open);

  Tickets &Issued;
  Topology &Devices;
  const Driver &Api;
  EventMarks Events;
  /// Spares the lock in a program that ignores no call.
  std::atomic<bool> HasIgnored{false};
  std::mutex IgnoredLock;
  std::unordered_set<uint64_t> ByIgnoredCalls;
};

} // namespace gpuinstr::cuda

#endif
