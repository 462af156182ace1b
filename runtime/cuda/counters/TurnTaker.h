// Counts one launch at a time. Its user keeps all other work off the devices.
#ifndef GPUINSTR_RUNTIME_CUDA_COUNTERS_TURNTAKER_H
#define GPUINSTR_RUNTIME_CUDA_COUNTERS_TURNTAKER_H

#include "cuda/counters/Candidates.h"
#include "cuda/counters/CounterLog.h"
#include "cuda/counters/CounterSession.h"
#include "cuda/counters/DeviceControl.h"
#include "cuda/counters/Gate.h"
#include "cuda/counters/KernelTraits.h"
#include "cuda/counters/Rota.h"

namespace gpuinstr::cuda {

class TurnTaker {
public:
  TurnTaker(Process &Owner, const Cupti &Tracing, const Driver &DriverApi,
            const ProfilerApi &Api, DeviceControl Device, Candidates &Choices);

  struct Launch {
    Candidate *Of;
    CUcontext Context;
    const char *Kernel;
    LaunchRequest Request;
    Work Description;
  };

  /// Whether the launch is being counted; end must then follow.
  bool begin(const Launch &Next, Gate &Others);
  /// RanAlone is false if other work got in.
  void end(bool WasLaunched, bool RanAlone);
  /// Waits for the device, and stops all tracing, so that what is launched from
  /// now on is not taken for the program's work.
  bool beginRehearsal(CUcontext Context);
  /// The device must be idle.
  void detach();
  /// Last of all, whatever has failed. The program has been held up since then.
  void resumeProgram(uint64_t StartNs);

  bool isReplayable(const char *Kernel, void *Handle);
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
  /// What only the turns need to know of a candidate.
  struct Collection {
    const TurnList *Plan = nullptr;
    bool Replays = false;
    /// All its counters go to the operation of its first counted launch.
    uint32_t Operation = 0;
    /// The turn that is under way, which may take several launches.
    size_t Turn = 0;
    PassState Passes;
    unsigned Misses = 0;
    /// By kind of work; null if there was no room.
    std::vector<format::CountedWorkRecord *> Records;
  };

  Rota *rotaFor(CUcontext Context);
  bool plan(Collection &Own, const Launch &Next);
  const char *objectionTo(const Turn &Due, const Launch &Next) const;
  const Turn *turnFor(Collection &Own, const Launch &Next);
  bool awaitIdle(CUcontext Context);
  bool awaitAllIdle(CUcontext Context);
  CUptiResult attach(Collector &Next, CUcontext Context);
  void pauseTracing(CUpti_ActivityKind Kind);
  void resumeTracing();
  void keep(Collection &Own, Readings Read);

  Process &Owner;
  const Cupti &Tracing;
  const Driver &DriverApi;
  const ProfilerApi Api;
  const Settings &Options = currentRun().Options;
  DeviceControl Device;
  Candidates &Choices;
  CounterLog Log;
  KernelTraits Kernels;
  format::CollectionRecord *const Summary;
  std::map<unsigned, std::unique_ptr<Rota>> Rotas;
  std::map<const Candidate *, Collection> Collections;
  /// Hashes of the names of the kernels that have been counted in software.
  std::set<uint64_t> Patched;
  unsigned TimeOuts = 0;
  std::string Failure;

  Collector *Attached = nullptr;
  CUcontext AttachedTo = nullptr;
  const Turn *LastTurn = nullptr;
  std::set<CUpti_ActivityKind> Paused;
  bool IsRehearsing = false;
  Launch Current{};
  /// The program's launch that has been counted, and so has no time.
  std::optional<Work> Counted;
};

} // namespace gpuinstr::cuda

#endif
