// Chooses the launches that get a turn, and keeps other work away from them.
#include "cuda/counters/CounterSession.h"

#include "cuda/counters/Gate.h"
#include "cuda/counters/KernelChoice.h"
#include "cuda/counters/TurnTaker.h"

namespace gpuinstr::cuda {
namespace {

/// After this long without a turn the hardware is given back, for others' use.
constexpr uint64_t LongestIdleNs = 1'000'000'000;

/// Driver functions that issue no work, and yet must not overlap with a turn.
enum class Effect : uint8_t { None, BeginsCapture, EndsCapture, MayEndContext };

/// By name, so that those newer than our headers are recognised.
Effect effectOf(std::string_view Function) {
  constexpr std::pair<std::string_view, Effect> ByPrefix[] = {
      {"cuStreamBeginCapture", Effect::BeginsCapture},
      {"cuStreamBeginRecapture", Effect::BeginsCapture},
      {"cuStreamEndCapture", Effect::EndsCapture},
      {"cuCtxDestroy", Effect::MayEndContext},
      {"cuCtxDetach", Effect::MayEndContext},
      {"cuGreenCtxDestroy", Effect::MayEndContext},
      {"cuDevicePrimaryCtxRelease", Effect::MayEndContext},
      {"cuDevicePrimaryCtxReset", Effect::MayEndContext}};
  for (const auto &[Prefix, Does] : ByPrefix)
    if (Function.substr(0, Prefix.size()) == Prefix)
      return Does;
  return Effect::None;
}

/// What the driver call that this thread is in has done with the gate.
enum class Passage : uint8_t { None, Entered, Closed };
thread_local Passage OwnPassage = Passage::None;

class Session final : public CounterSession {
public:
  Session(Process &Owner, const Cupti &Tracing, const Driver &DriverApi,
          std::timed_mutex &FlushLock, const ProfilerApi &Api,
          DeviceControl Device)
      : Owner(Owner), Tracing(Tracing), FlushLock(FlushLock),
        Taker(Owner, Tracing, DriverApi, Api, std::move(Device)) {}

  void enableCallbacks(CUpti_SubscriberHandle Subscriber) override;
  void onResource(CUpti_CallbackId Id, const CUpti_ResourceData &Data) override;
  bool enter(CUpti_CallbackId Id, const CUpti_CallbackData &Data,
             const TracedFunction *Issuing, Call *Open) override;
  void leave(CUpti_CallbackId Id, const CUpti_CallbackData &Data) override;
  void finish() override;

private:
  struct Candidate {
    std::atomic<bool> IsWanted{false};
    Progress Done;
  };

  Candidate *candidateFor(const CUpti_CallbackData &Data, const Call &Open);
  bool takeTurn(Candidate *Kernel, const TurnTaker::Launch &Next);
  void reopenGate();
  void forgetContext(CUcontext Context);
  void giveUp(const std::string &Reason);

  Process &Owner;
  const Cupti &Tracing;
  std::timed_mutex &FlushLock;
  const Settings &Options = currentRun().Options;
  const KernelChoice Choice{Options.MetricsKernels};
  Gate Others{std::chrono::milliseconds(CounterPatienceMs)};
  std::atomic<bool> HasEnded{false};
  /// CUPTI is being torn down, or holds a context that has gone.
  std::atomic<bool> LeavesCuptiAlone{false};
  std::atomic<bool> HasChosen{false};
  std::atomic<bool> HasCounted{false};
  /// Waiting for the device would spoil a capture, in any thread.
  std::atomic<int> Captures{0};
  /// 0 while the hardware is not held.
  std::atomic<uint64_t> LastTurnNs{0};
  std::atomic<unsigned> TimeOuts{0};
  std::array<Effect, CallbackIdLimit> Effects{};
  /// Threads inside the gate may destroy contexts at the same time.
  std::mutex ForgettingLock;
  std::mutex CandidatesLock;
  std::unordered_map<uint64_t, Candidate> Candidates;

  // These belong to the thread that has closed the gate.
  TurnTaker Taker;
  std::unique_lock<std::timed_mutex> NoFlushes;
  uint64_t ClosedNs = 0;
};

void Session::enableCallbacks(CUpti_SubscriberHandle Subscriber) {
  for (CUpti_CallbackId Id = 1; Id < Effects.size(); ++Id) {
    const char *Name = nullptr;
    if (!Tracing.GetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, Id, &Name) && Name)
      Effects[Id] = effectOf(Name);
    if (Effects[Id] != Effect::None)
      Tracing.EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_DRIVER_API, Id);
  }
  for (const CUpti_CallbackId Id :
       {CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_LOADED})
    Tracing.EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE, Id);
}

void Session::onResource(CUpti_CallbackId Id, const CUpti_ResourceData &Data) {
  const OwnCalls Unfollowed;
  if (Id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto &Module =
        *static_cast<const CUpti_ModuleResourceData *>(Data.resourceDescriptor);
    if (Module.pCubin)
      Taker.addModule({Module.pCubin, Module.cubinSize});
  } else if (Id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING &&
             OwnPassage != Passage::Closed) {
    forgetContext(Data.context);
  }
}

// The gate is best passed before the driver takes its own locks, which the
// thread that has a turn may need. So enter has usually done that already.
void Session::forgetContext(CUcontext Context) {
  const bool IsOutside = OwnPassage == Passage::None;
  if (IsOutside)
    Others.enter();
  if (!IsOutside || !Others.isForced()) {
    const std::lock_guard Guard(ForgettingLock);
    Taker.forget(Context);
  } else {
    LeavesCuptiAlone = true;
    giveUp("a context was destroyed while a launch was being counted");
  }
  if (IsOutside)
    Others.leave();
}

Session::Candidate *Session::candidateFor(const CUpti_CallbackData &Data,
                                          const Call &Open) {
  if (HasEnded || Open.Ignored || !Open.Counted || !Data.symbolName)
    return nullptr;
  const auto [Site, Key] = Owner.names().originOf(Open.Id.Operation);
  const std::lock_guard Guard(CandidatesLock);
  const auto [Entry, IsNew] = Candidates.try_emplace(mixHash(
      Key, hashText(Data.symbolName), Open.Device ? Open.Device->Id : 0));
  if (IsNew && Choice.includes(Data.symbolName, Site)) {
    HasChosen = true;
    Entry->second.IsWanted = !metrics::waitsForOthers(Data.symbolName);
    if (!Entry->second.IsWanted)
      Owner.names().note("NCCL's and NVSHMEM's kernels get no counters: they "
                         "wait for others, and would hang if run alone");
  }
  if (!Entry->second.IsWanted)
    return nullptr;
  if (LeavesCuptiAlone)
    Owner.names().note("launches get no counters once the program is exiting");
  else if (Captures > 0)
    Owner.names().note(
        "launches get no counters while a stream is being captured");
  else
    return &Entry->second;
  return nullptr;
}

bool Session::enter(CUpti_CallbackId Id, const CUpti_CallbackData &Data,
                    const TracedFunction *Issuing, Call *Open) {
  const bool UsesGate = Issuing || Effects[Id] == Effect::BeginsCapture ||
                        Effects[Id] == Effect::MayEndContext;
  if (OwnPassage != Passage::None || !UsesGate)
    return false;
  const bool IsLaunch = Issuing && Issuing->ReadLaunch && Open && Data.context;
  Candidate *Kernel = IsLaunch ? candidateFor(Data, *Open) : nullptr;
  if (Issuing && Issuing->Kind == GPUINSTR_KIND_GRAPH)
    Owner.names().note("kernels that run in graphs get no counters");
  const uint64_t BeforeNs = os::monotonicNs();
  const uint64_t LastNs = LastTurnNs;
  const bool WantsGate =
      Kernel || (IsLaunch && LastNs && BeforeNs > LastNs + LongestIdleNs &&
                 !Captures && !LeavesCuptiAlone);
  if (WantsGate && takeTurn(Kernel, {Data.context, Data.symbolName,
                                     Issuing->ReadLaunch(Data.functionParams),
                                     workOf(*Open)}))
    return true;
  // Only work may force its way in: our wait for the launch would spoil a
  // capture, and the turn may be using the context that is to end.
  const bool Waited = Others.enter(Issuing != nullptr) || WantsGate;
  OwnPassage = Passage::Entered;
  if (Waited && Open && Open->HostWeight)
    Open->StartNs = os::monotonicNs();
  return false;
}

/// With no kernel, the turn is for giving the hardware back.
bool Session::takeTurn(Candidate *Kernel, const TurnTaker::Launch &Next) {
  if (!Others.close()) {
    constexpr unsigned MostTimeOuts = 3;
    LastTurnNs = LastTurnNs && !HasEnded ? os::monotonicNs() : 0;
    Owner.names().note("some launches got no counters, because other threads "
                       "kept the device for over 5 seconds");
    if (++TimeOuts == MostTimeOuts)
      giveUp("other threads keep the device for too long; choose fewer "
             "launches with --kernels");
    return false;
  }
  const OwnCalls Unfollowed;
  OwnPassage = Passage::Closed;
  ClosedNs = os::monotonicNs();
  // A flush while the profiler starts can deadlock in CUPTI.
  NoFlushes = std::unique_lock(FlushLock);
  bool IsCounted = false;
  // Any of these may have changed while the gate was closing.
  if (Captures == 0 && !LeavesCuptiAlone)
    shielded([&] {
      if (!Kernel || HasEnded)
        return Taker.release();
      IsCounted = Taker.begin(Kernel->Done, Next, Others);
      Kernel->IsWanted = !Kernel->Done.IsFinished;
    });
  if (!IsCounted)
    reopenGate();
  return IsCounted;
}

void Session::leave(CUpti_CallbackId Id, const CUpti_CallbackData &Data) {
  const auto Status = [&] {
    return *static_cast<const CUresult *>(Data.functionReturnValue);
  };
  if (Effects[Id] == Effect::BeginsCapture && Status() == CUDA_SUCCESS)
    ++Captures;
  // A capture that has failed ends with an error.
  if (Effects[Id] == Effect::EndsCapture && Captures > 0 &&
      (Status() == CUDA_SUCCESS ||
       Status() == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
       Status() == CUDA_ERROR_STREAM_CAPTURE_UNJOINED))
    --Captures;
  if (OwnPassage == Passage::Entered) {
    OwnPassage = Passage::None;
    Others.leave();
  } else if (OwnPassage == Passage::Closed) {
    const OwnCalls Unfollowed;
    shielded([&] { Taker.end(Status() == CUDA_SUCCESS, Others.hasHeld()); });
    HasCounted = true;
    reopenGate();
  }
}

void Session::reopenGate() {
  shielded([&] {
    Taker.resumeProgram(ClosedNs);
    if (!Taker.failure().empty())
      giveUp(Taker.failure());
  });
  LastTurnNs = Taker.holdsHardware() ? os::monotonicNs() : 0;
  NoFlushes = {};
  OwnPassage = Passage::None;
  Others.open();
}

void Session::giveUp(const std::string &Reason) {
  if (HasEnded.exchange(true))
    return;
  if (HasCounted)
    Owner.names().warnOnce("no more counters are collected: " + Reason);
  else
    warnOfNoCounters(Owner, Reason);
}

void Session::finish() {
  if (LeavesCuptiAlone.exchange(true))
    return;
  // Another thread's turn must end before CUPTI's exit handlers run.
  Others.enter();
  Others.leave();
  if (!HasEnded && !HasChosen && !Options.MetricsKernels.empty())
    warnOfNoCounters(Owner, "no launch matched GPUINSTR_METRICS_KERNELS='" +
                                Options.MetricsKernels + "'");
}

} // namespace

CounterSession *startCounters(Process &Owner, const Cupti &Tracing,
                              const Driver &DriverApi,
                              std::timed_mutex &FlushLock) {
  if (!Tracing.WhyNoCounters.empty()) {
    warnOfNoCounters(Owner, Tracing.WhyNoCounters);
    return nullptr;
  }
  const std::optional<ProfilerApi> Api = ProfilerApi::load(Tracing);
  std::optional<DeviceControl> Device = DeviceControl::load();
  if (Api && Device)
    return new Session(Owner, Tracing, DriverApi, FlushLock, *Api,
                       std::move(*Device));
  warnOfNoCounters(Owner,
                   "they need the CUPTI and the driver of CUDA 12.6 or later");
  return nullptr;
}

} // namespace gpuinstr::cuda
