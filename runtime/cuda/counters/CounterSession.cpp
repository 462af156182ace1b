#include "cuda/counters/CounterSession.h"

#include "cuda/counters/CounterLog.h"
#include "cuda/counters/DeviceControl.h"
#include "cuda/counters/Gate.h"
#include "cuda/counters/KernelChoice.h"
#include "cuda/counters/Rota.h"

namespace gpuinstr::cuda {
namespace {

constexpr unsigned PatienceMs = 5000;
/// After this long without a turn the hardware is given back, for others' use.
constexpr uint64_t LongestIdleNs = 1'000'000'000;

constexpr std::array<CUpti_CallbackId, 6> CaptureBeginnings = {
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph_ptsz};
constexpr std::array<CUpti_CallbackId, 2> CaptureEndings = {
    CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture,
    CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture_ptsz};

template <typename List> bool isAmong(const List &Ids, CUpti_CallbackId Id) {
  return std::count(Ids.begin(), Ids.end(), Id) != 0;
}

/// What the driver call that this thread is in has done with the gate.
enum class Passage : uint8_t { None, Entered, Closed };
thread_local Passage OwnPassage = Passage::None;

class Session final : public CounterSession {
public:
  Session(Process &Owner, const Cupti &Tracing, const Driver &DriverApi,
          const ProfilerApi &Api, DeviceControl Device)
      : Owner(Owner), Tracing(Tracing), DriverApi(DriverApi), Api(Api),
        Device(std::move(Device)), Log(Owner.names()),
        Summary(Owner.names().define(format::CollectionRecord{})) {}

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
  /// The launch that is being counted.
  struct Counted {
    Candidate *Of = nullptr;
    const Turn *Taking = nullptr;
    Work Description;
    LaunchRequest Request;
  };

  Candidate *candidateFor(const CUpti_CallbackData &Data, const Call &Open);
  bool beginTurn(Candidate &Kernel, const CUpti_CallbackData &Data, Call &Open);
  const Rota *rotaFor(CUcontext Context);
  CUptiResult attach(Collector &Next, CUcontext Context);
  void detach();
  void endTurn(bool WasLaunched);
  void describeLaunch();

  void reopenGate();
  void giveUp(const std::string &Reason);

  Process &Owner;
  const Cupti &Tracing;
  const Driver &DriverApi;
  const ProfilerApi Api;
  const Settings &Options = currentRun().Options;
  const KernelChoice Choice{Options.MetricsKernels};
  Gate Others{std::chrono::milliseconds(PatienceMs)};
  std::atomic<bool> HasEnded{false};
  std::atomic<bool> HasChosen{false};
  /// Waiting for the device would spoil a capture, in any thread.
  std::atomic<int> Captures{0};
  /// 0 while nothing is attached.
  std::atomic<uint64_t> LastTurnNs{0};
  std::mutex CandidatesLock;
  std::unordered_map<uint64_t, Candidate> Candidates;

  // These belong to the thread that has closed the gate.
  DeviceControl Device;
  CounterLog Log;
  format::CollectionRecord *const Summary;
  std::map<unsigned, std::unique_ptr<Rota>> Rotas;
  Collector *Attached = nullptr;
  CUcontext AttachedTo = nullptr;
  std::set<CUcontext> Sampled;
  bool TracingIsPaused = false;
  uint64_t ClosedNs = 0;
  Counted Current;
};

void Session::enableCallbacks(CUpti_SubscriberHandle Subscriber) {
  for (const CUpti_CallbackId Id : CaptureBeginnings)
    Tracing.EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_DRIVER_API, Id);
  for (const CUpti_CallbackId Id : CaptureEndings)
    Tracing.EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_DRIVER_API, Id);
  Tracing.EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                         CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
  const std::vector<metrics::Wanted> Asked = metrics::expand(Options.Metrics);
  if (std::any_of(Asked.begin(), Asked.end(),
                  [](auto &W) { return W.Terms.empty(); }))
    Tracing.EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                           CUPTI_CBID_RESOURCE_MODULE_LOADED);
}

void Session::onResource(CUpti_CallbackId Id, const CUpti_ResourceData &Data) {
  const OwnCalls Unfollowed;
  if (Id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto &Module =
        *static_cast<const CUpti_ModuleResourceData *>(Data.resourceDescriptor);
    CUpti_GetCubinCrcParams Get{sizeof Get, Module.cubinSize, Module.pCubin, 0};
    if (Module.pCubin && !Api.GetCubinCrc(&Get))
      Log.addCubin(static_cast<uint32_t>(Get.cubinCrc),
                   {Module.pCubin, Module.cubinSize});
  } else if (Id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    if (!Others.close())
      return giveUp("a context was destroyed while other threads were in CUDA");
    if (AttachedTo == Data.context)
      detach();
    Device.forget(Data.context);
    Sampled.erase(Data.context);
    Others.open();
  }
}

Session::Candidate *Session::candidateFor(const CUpti_CallbackData &Data,
                                          const Call &Open) {
  if (Open.Ignored || !Open.Counted || !Data.symbolName || Captures > 0)
    return nullptr;
  const auto [Site, Key] = Owner.names().originOf(Open.Id.Operation);
  const std::lock_guard Guard(CandidatesLock);
  const auto [Entry, IsNew] = Candidates.try_emplace(mixHash(
      Key, hashText(Data.symbolName), Open.Device ? Open.Device->Id : 0));
  if (IsNew && Choice.includes(Data.symbolName, Site)) {
    HasChosen = true;
    Entry->second.IsWanted = !KernelChoice::waitsForOthers(Data.symbolName);
    if (!Entry->second.IsWanted)
      Owner.names().warnOnce(
          "NCCL's and NVSHMEM's kernels get no counters: they "
          "wait for others, and would hang if run alone");
  }
  return Entry->second.IsWanted ? &Entry->second : nullptr;
}

bool Session::enter(CUpti_CallbackId Id, const CUpti_CallbackData &Data,
                    const TracedFunction *Issuing, Call *Open) {
  if (HasEnded || OwnPassage != Passage::None ||
      (!Issuing && !isAmong(CaptureBeginnings, Id)))
    return false;
  const bool IsLaunch = Issuing && Issuing->ReadLaunch && Open && Data.context;
  Candidate *Kernel = IsLaunch ? candidateFor(Data, *Open) : nullptr;
  if (Issuing && Issuing->Kind == GPUINSTR_KIND_GRAPH)
    Owner.names().note("kernels that run in graphs get no counters");
  const uint64_t BeforeNs = os::monotonicNs();
  const uint64_t LastNs = LastTurnNs;
  const bool IsIdle =
      IsLaunch && LastNs && BeforeNs > LastNs + LongestIdleNs && !Captures;
  if ((Kernel || IsIdle) && Others.close()) {
    const OwnCalls Unfollowed;
    ClosedNs = os::monotonicNs();
    OwnPassage = Passage::Closed;
    Current = {};
    if (Kernel && beginTurn(*Kernel, Data, *Open)) {
      Current.Request = Issuing->ReadLaunch(Data.functionParams);
      return true;
    }
    // Giving the hardware back may wait for the device.
    if (!Kernel && AttachedTo == Data.context && !Captures &&
        Device.awaitEarlierWork(Data.context, PatienceMs))
      detach();
    LastTurnNs = Attached ? os::monotonicNs() : 0;
    reopenGate();
  } else if (Kernel) {
    Kernel->IsWanted = false;
    Owner.names().note("some kernels have no counters, because other threads "
                       "stayed in CUDA calls for too long");
  }
  const bool Waited = Others.enter() || Kernel || IsIdle;
  OwnPassage = Passage::Entered;
  if (Waited && Open && Open->HostWeight)
    Open->StartNs += os::monotonicNs() - BeforeNs;
  return false;
}

const Rota *Session::rotaFor(CUcontext Context) {
  uint32_t Ordinal = 0;
  Tracing.GetDeviceId(Context, &Ordinal);
  std::unique_ptr<Rota> &Known = Rotas[Ordinal];
  if (Known)
    return Known.get();
  CUptiResult Result = CUPTI_SUCCESS;
  std::string Failure;
  if (const auto Chip = Api.openCatalog(Context, Ordinal, Result))
    Known = Rota::plan(Api, *Chip, Ordinal, Options, Failure);
  if (!Known)
    giveUp(Result ? explainCounterFailure(Tracing, Result) : Failure);
  else if (Summary)
    Summary->Turns =
        std::max<uint32_t>(Summary->Turns, Known->launchesPerRound());
  return Known.get();
}

bool Session::beginTurn(Candidate &Kernel, const CUpti_CallbackData &Data,
                        Call &Open) {
  const Rota *Plan = HasEnded || Captures > 0 ? nullptr : rotaFor(Data.context);
  const Turn *Next = Plan ? Plan->next(Kernel.Done) : nullptr;
  Kernel.IsWanted = !Plan || Next;
  if (!Next)
    return false;
  if (!Device.awaitEarlierWork(Data.context, PatienceMs)) {
    ++Kernel.Done.Misses;
    Owner.names().note(
        "some launches got no counters, because earlier work had "
        "failed, or did not finish within 5 seconds");
    return false;
  }
  // Sampling cannot place a kernel that was patched before sampling first ran.
  CUptiResult Result = CUPTI_SUCCESS;
  if (Plan->stalls() && !Sampled.count(Data.context) &&
      Plan->stalls() != Next->By) {
    Readings Unused;
    PassState None;
    Result = attach(*Plan->stalls(), Data.context);
    if (!Result)
      Result = Attached->start(nullptr, None);
    if (!Result)
      Result = Attached->stop(None, Unused);
  }
  Sampled.insert(Data.context);
  if (Attached != Next->By || AttachedTo != Data.context)
    detach();
  if (Next->By->excludesTracing())
    TracingIsPaused =
        !Tracing.ActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  if (Options.MetricsCold && Next->Metrics && !Device.sweepCache(Data.context))
    Owner.names().note("the cache could not be emptied before some launches");
  if (!Result)
    Result = attach(*Next->By, Data.context);
  if (!Result)
    Result = Attached->start(Next->Metrics, Kernel.Done.Passes);
  if (Result) {
    detach();
    giveUp(explainCounterFailure(Tracing, Result));
    return false;
  }
  Current = {&Kernel, Next, workOf(Open), {}};
  Current.Description.Name = Owner.names().string(Data.symbolName);
  Open.HostWeight = 0;
  return true;
}

CUptiResult Session::attach(Collector &Next, CUcontext Context) {
  if (Attached == &Next && AttachedTo == Context)
    return CUPTI_SUCCESS;
  detach();
  Attached = &Next;
  AttachedTo = Context;
  return Next.attach(Context);
}

void Session::detach() {
  if (Attached)
    Attached->detach();
  Attached = nullptr;
  AttachedTo = nullptr;
  LastTurnNs = 0;
}

void Session::leave(CUpti_CallbackId Id, const CUpti_CallbackData &Data) {
  const auto Status = [&] {
    return *static_cast<const CUresult *>(Data.functionReturnValue);
  };
  if (isAmong(CaptureBeginnings, Id) && Status() == CUDA_SUCCESS)
    ++Captures;
  // A capture that has failed ends with an error.
  if (isAmong(CaptureEndings, Id) && Status() != CUDA_ERROR_ILLEGAL_STATE &&
      Status() != CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD && Captures > 0)
    --Captures;
  if (OwnPassage == Passage::Entered) {
    OwnPassage = Passage::None;
    Others.leave();
  } else if (OwnPassage == Passage::Closed) {
    const OwnCalls Unfollowed;
    shielded([&] { endTurn(Status() == CUDA_SUCCESS); });
    reopenGate();
  }
}

void Session::endTurn(bool WasLaunched) {
  if (!Current.Of)
    return;
  Progress &Done = Current.Of->Done;
  const bool Ran = Device.awaitLaunch() && WasLaunched;
  Readings Read;
  const CUptiResult Result = Attached->stop(Done.Passes, Read);
  LastTurnNs = os::monotonicNs();
  if (WasLaunched)
    describeLaunch();
  if (Result) {
    detach();
    if (Ran)
      giveUp(explainCounterFailure(Tracing, Result));
  } else if (Ran && Others.hasHeld()) {
    Log.add(Current.Description.Call.Operation, Current.Description.Name, Read);
    Done.TurnsTaken += Done.Passes.Next == 0;
    return;
  } else if (Ran) {
    Owner.names().note(
        "some counters were dropped, because a launch kept other "
        "threads waiting for over 5 seconds");
  }
  Done.Passes = {};
  ++Done.Misses;
}

void Session::describeLaunch() {
  const LaunchRequest &Asked = Current.Request;
  const auto Get = [&](KernelAttribute Which) {
    return DriverApi.kernelAttribute(Asked.Kernel, Which);
  };
  Work &Done = Current.Description;
  Done.Flags = format::Profiled;
  Done.Shape = format::ShapeRecord{0,
                                   0,
                                   Asked.Grid,
                                   Asked.Block,
                                   Get(KernelAttribute::Registers),
                                   Get(KernelAttribute::StaticSharedBytes),
                                   Asked.DynamicSharedBytes,
                                   Get(KernelAttribute::LocalBytes)};
  Owner.work().add({Done});
}

void Session::reopenGate() {
  if (std::exchange(TracingIsPaused, false))
    if (const CUptiResult Result =
            Tracing.ActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL))
      giveUp("kernels could not be timed again after them (" +
             Tracing.describe(Result) + ")");
  const uint64_t Now = os::monotonicNs();
  if (Summary)
    Summary->Ns += Now - ClosedNs;
  Owner.work().addCollection(ClosedNs, Now);
  OwnPassage = Passage::None;
  Others.open();
}

void Session::giveUp(const std::string &Reason) {
  if (!HasEnded.exchange(true))
    warnOfNoCounters(Owner, Reason);
}

void Session::finish() {
  if (!HasEnded.exchange(true) && !HasChosen && !Options.MetricsKernels.empty())
    warnOfNoCounters(Owner, "no launch matched GPUINSTR_METRICS_KERNELS='" +
                                Options.MetricsKernels + "'");
}

} // namespace

CounterSession *startCounters(Process &Owner, const Cupti &Tracing,
                              const Driver &DriverApi) {
  const std::optional<ProfilerApi> Api = ProfilerApi::load(Tracing);
  std::optional<DeviceControl> Device = DeviceControl::load();
  if (Api && Device)
    return new Session(Owner, Tracing, DriverApi, *Api, std::move(*Device));
  warnOfNoCounters(Owner,
                   "they need the CUPTI and the driver of CUDA 12.6 or later");
  return nullptr;
}

} // namespace gpuinstr::cuda
