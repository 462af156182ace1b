// Works out what each CUDA call that waits or polls shows to have finished.
#ifndef GPUINSTR_RUNTIME_CUDA_WAITS_H
#define GPUINSTR_RUNTIME_CUDA_WAITS_H

#include "core/Call.h"
#include "core/EventMarks.h"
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
  Tickets &Issued;
  Topology &Devices;
  const Driver &Api;
  EventMarks Events;
};

} // namespace gpuinstr::cuda

#endif
