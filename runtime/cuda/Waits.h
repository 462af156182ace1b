// Works out what each CUDA call that waits or polls shows to have finished.
#ifndef GPUINSTR_RUNTIME_CUDA_WAITS_H
#define GPUINSTR_RUNTIME_CUDA_WAITS_H

#include "core/Call.h"
#include "cuda/Topology.h"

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

private:
  /// Where an event was last recorded. A newer event may take the place, and a
  /// thread that finds it busy goes without: then less is known to have
  /// finished.
  struct Recorded {
    std::atomic<bool> IsBusy{false};
    uint64_t Event = 0;
    uint64_t Ticket = 0;
    format::StreamRecord *On = nullptr;
  };
  template <typename Action> void withPlaceOf(uint64_t Event, Action Use);

  Tickets &Issued;
  Topology &Devices;
  const Driver &Api;
  std::array<Recorded, 1024> Events;
};

} // namespace gpuinstr::cuda

#endif
