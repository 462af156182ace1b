// Counts one launch at a time. Its user keeps all other work off the devices.
#ifndef GPUINSTR_RUNTIME_CUDA_COUNTERS_TURNTAKER_H
#define GPUINSTR_RUNTIME_CUDA_COUNTERS_TURNTAKER_H

#include "cuda/counters/CounterLog.h"
#include "cuda/counters/CounterSession.h"
#include "cuda/counters/DeviceControl.h"
#include "cuda/counters/Gate.h"
#include "cuda/counters/Rota.h"
#include "cuda/cupti/TracedFunctions.h"

namespace gpuinstr::cuda {

class TurnTaker {
public:
  TurnTaker(Process &Owner, const Cupti &Tracing, const Driver &DriverApi,
            const ProfilerApi &Api, DeviceControl Device);

  struct Launch {
    CUcontext Context;
    const char *Kernel;
    LaunchRequest Request;
    Work Description;
  };

  /// Whether the launch is being counted; end must then follow.
  bool begin(Progress &Done, const Launch &Next, Gate &Others);
  /// RanAlone is false if other work got in.
  void end(bool WasLaunched, bool RanAlone);
  /// Last of all, whatever has failed. The program has been held up since then.
  void resumeProgram(uint64_t StartNs);

  bool holdsHardware() const { return Attached != nullptr; }
  /// Gives the hardware back if its context can be waited for.
  void release();
  /// The context is about to be destroyed.
  void forget(CUcontext Context);
  /// Any thread may call this one.
  void addModule(std::string_view Bytes);

  /// Why there can be no more turns; empty while there can.
  const std::string &failure() const { return Failure; }

private:
  const Rota *rotaFor(CUcontext Context);
  const Turn *turnFor(Progress &Done, const Launch &Next);
  bool awaitIdle(CUcontext Context);
  bool mayReplay(const Launch &Next);
  CUptiResult attach(Collector &Next, CUcontext Context);
  void detach();
  void resumeTracing();
  void recordLaunch();

  Process &Owner;
  const Cupti &Tracing;
  const Driver &DriverApi;
  const ProfilerApi Api;
  const Settings &Options = currentRun().Options;
  DeviceControl Device;
  CounterLog Log;
  format::CollectionRecord *const Summary;
  std::map<unsigned, std::unique_ptr<Rota>> Rotas;
  std::mutex ReplayableLock;
  /// Hashes of kernels' names.
  std::set<uint64_t> Replayable;
  std::set<uint64_t> NotReplayable;
  unsigned TimeOuts = 0;
  std::string Failure;

  Collector *Attached = nullptr;
  CUcontext AttachedTo = nullptr;
  bool TracingIsPaused = false;
  Progress *Counting = nullptr;
  Launch Current{};
};

} // namespace gpuinstr::cuda

#endif
