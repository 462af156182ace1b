// Chooses the launches that get a turn, and keeps other work away from them.
#include "cuda/counters/CounterSession.h"

#include "counting/KernelChoice.h"
#include "cuda/counters/CallEffects.h"
#include "cuda/counters/ClockWatch.h"
#include "cuda/counters/Rehearsals.h"

namespace gpuinstr::cuda {
namespace {

/// After this long without a turn the hardware is given back, for others' use.
constexpr uint64_t LongestIdleNs = 1'000'000'000;

/// What the driver call that this thread is in has done with the gate.
enum class Passage : uint8_t { None, Entered, Closed };
thread_local Passage OwnPassage = Passage::None;

class Session final : public CounterSession {
public:
  Session(const CounterSurroundings &Given, OnDenial Denied,
          const ProfilerApi &Api, DeviceControl Device)
      : Owner(Given.Owner), Tracing(Given.Tracing), DriverApi(Given.DriverApi),
        FlushLock(Given.FlushLock), Denied(std::move(Denied)),
        Graphs(Owner, Tracing, Given.Nodes),
        Taker(Owner, Tracing, DriverApi, Api, std::move(Device), Choices) {}

  void enableCallbacks(CUpti_SubscriberHandle Subscriber) override {
    Effects.enable(Tracing, Subscriber);
  }
  void onResource(CUpti_CallbackId Id, const CUpti_ResourceData &Data) override;
  bool enter(CUpti_CallbackId Id, const CUpti_CallbackData &Data,
             const TracedFunction *Issuing, Call *Open) override;
  void leave(CUpti_CallbackId Id, const CUpti_CallbackData &Data) override;
  void observe(const std::vector<Work> &Batch) override;
  void sampleClocks() override { Clocks.sample(); }
  void finish() override;

private:
  bool isChosen(uint64_t Key, const char *Kernel, std::string_view Site);
  Candidate *candidateFor(const TurnTaker::Launch &Next);
  bool closeGate();
  bool takeTurn(const TurnTaker::Launch &Next);
  bool rehearseGraph(const CUpti_CallbackData &Data, const Call &Open);
  void reopenGate();
  void forgetContext(CUcontext Context);
  void giveUp(const std::string &Reason);

  Process &Owner;
  const Cupti &Tracing;
  const Driver &DriverApi;
  std::timed_mutex &FlushLock;
  const OnDenial Denied;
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
  CallEffects Effects;
  /// Threads inside the gate may destroy contexts at the same time.
  std::mutex ForgettingLock;
  std::mutex ChosenLock;
  std::unordered_map<uint64_t, bool> Chosen;
  Candidates Choices{Options.MetricsBudgetSeconds * uint64_t{1'000'000'000},
                     !Options.MetricsKernels.empty() || Options.MetricsSamples};
  ClockWatch Clocks{Owner.names()};
  Rehearsals Graphs;

  // These belong to the thread that has closed the gate.
  TurnTaker Taker;
  std::unique_lock<std::timed_mutex> NoFlushes;
  uint64_t ClosedNs = 0;
};

void Session::onResource(CUpti_CallbackId Id, const CUpti_ResourceData &Data) {
  const OwnCalls Unfollowed;
  if (const std::string_view Code = loadedModule(Id, Data); !Code.empty()) {
    Taker.addModule(Code);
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

bool Session::isChosen(uint64_t Key, const char *Kernel,
                       std::string_view Site) {
  const std::lock_guard Guard(ChosenLock);
  const auto [Entry, IsNew] = Chosen.try_emplace(Key);
  if (IsNew && Choice.includes(Kernel, Site)) {
    HasChosen = true;
    Entry->second = !metrics::waitsForOthers(Kernel);
    if (!Entry->second)
      Owner.names().note("NCCL's and NVSHMEM's kernels get no counters: they "
                         "wait for others, and would hang if run alone");
  }
  return Entry->second;
}

Candidate *Session::candidateFor(const TurnTaker::Launch &Next) {
  const uint32_t Operation = Next.Description.Call.Operation;
  if (HasEnded || !Next.Kernel || Operation == GraphNodes::Excluded)
    return nullptr;
  const auto [Site, Path] = Owner.names().originOf(Operation);
  const format::DeviceRecord *On = Next.Description.Device;
  const uint64_t Key = mixHash(Path, hashText(Next.Kernel), On ? On->Id : 0);
  if (!isChosen(Key, Next.Kernel, Site))
    return nullptr;
  const auto [Wanted, Why] = Choices.consider(Key, Operation, Next.Request,
                                              Owner.work().collectionNs());
  if (Why == Candidates::Refusal::OverBudget)
    Owner.names().note("some counters were left out to keep to the budget of " +
                       std::to_string(Options.MetricsBudgetSeconds) +
                       " s; raise --budget, or choose with --kernels");
  else if (Why == Candidates::Refusal::Minor)
    Owner.names().note("to save time, kernels that run once or hold under 2% "
                       "of the kernel time "
                       "may lack counters; --kernels or --samples gets them");
  else if (Wanted && LeavesCuptiAlone)
    Owner.names().note("launches get no counters once the program is exiting");
  else if (Captures == 0)
    return Wanted;
  // The launch is most likely being captured, and is then counted later.
  else if (Wanted && !Options.MetricsReplay)
    Owner.names().note(
        "launches get no counters while a stream is being captured");
  return nullptr;
}

bool Session::enter(CUpti_CallbackId Id, const CUpti_CallbackData &Data,
                    const TracedFunction *Issuing, Call *Open) {
  if (Effects[Id] == Effect::ChangesGraph) {
    const OwnCalls Unfollowed;
    Graphs.forget(graphIn(Data));
  }
  const bool UsesGate = Issuing || Effects[Id] == Effect::BeginsCapture ||
                        Effects[Id] == Effect::MayEndContext;
  if (OwnPassage != Passage::None || !UsesGate)
    return false;
  const bool IsCall = Issuing && Open && Data.context;
  const bool IsRecorded = IsCall && !Open->Ignored && Open->Counted;
  bool Waited = false;
  if (IsCall && Issuing->ReadLaunch) {
    TurnTaker::Launch Next{nullptr, Data.context, Data.symbolName,
                           Issuing->ReadLaunch(Data.functionParams),
                           workOf(*Open)};
    Next.Of = IsRecorded ? candidateFor(Next) : nullptr;
    const uint64_t LastNs = LastTurnNs;
    Waited = Next.Of || (LastNs && os::monotonicNs() > LastNs + LongestIdleNs &&
                         !Captures && !LeavesCuptiAlone);
    if (Waited && takeTurn(Next))
      return true;
  } else if (IsRecorded && Issuing->Kind == GPUINSTR_KIND_GRAPH) {
    Waited = rehearseGraph(Data, *Open);
  }
  // Only work may force its way in: our wait for the launch would spoil a
  // capture, and the turn may be using the context that is to end.
  Waited |= Others.enter(Issuing != nullptr);
  OwnPassage = Passage::Entered;
  if (Waited && Open && Open->HostWeight)
    Open->StartNs = os::monotonicNs();
  return false;
}

/// If it returns true, reopenGate must follow.
bool Session::closeGate() {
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
  OwnPassage = Passage::Closed;
  ClosedNs = os::monotonicNs();
  // A flush while the profiler starts can deadlock in CUPTI.
  NoFlushes = std::unique_lock(FlushLock);
  // Either may have changed while the gate was closing.
  if (Captures == 0 && !LeavesCuptiAlone)
    return true;
  reopenGate();
  return false;
}

/// With no candidate, the turn is for giving the hardware back.
bool Session::takeTurn(const TurnTaker::Launch &Next) {
  const OwnCalls Unfollowed;
  if (!closeGate())
    return false;
  bool IsCounted = false;
  shielded([&] {
    if (!Next.Of || HasEnded)
      return Taker.release();
    IsCounted = Taker.begin(Next, Others);
  });
  if (!IsCounted)
    reopenGate();
  return IsCounted;
}

/// Returns whether the launch has been held up.
bool Session::rehearseGraph(const CUpti_CallbackData &Data, const Call &Open) {
  const OwnCalls Unfollowed;
  const std::shared_ptr<const GraphCopy> Graph = Graphs.copyOf(graphIn(Data));
  if (!Graph)
    return false;
  std::vector<TurnTaker::Launch> Wanted;
  bool IsWanted = false;
  for (const GraphCopy::Node &Own : Graph->nodes()) {
    void *Kernel = Own.Request.Kernel;
    TurnTaker::Launch &Next = Wanted.emplace_back(TurnTaker::Launch{
        nullptr, Data.context, Kernel ? DriverApi.kernelName(Kernel) : nullptr,
        Own.Request, workOf(Open)});
    if (Own.Operation)
      Next.Description.Call.Operation = Own.Operation;
    IsWanted |= (Next.Of = candidateFor(Next)) != nullptr;
  }
  if (!IsWanted || !closeGate())
    return IsWanted;
  shielded([&] {
    if (!Graphs.rehearse(*Graph, Wanted, Taker, Others))
      Graphs.refuse(graphIn(Data));
  });
  if (Taker.failure().empty())
    HasCounted = true;
  reopenGate();
  return true;
}

void Session::observe(const std::vector<Work> &Batch) {
  const format::DeviceRecord *Watched = nullptr;
  for (const Work &Done : Batch) {
    if (!Done.Shape || !Done.Timed)
      continue;
    Choices.addTime(Done.Call.Operation,
                    {nullptr, Done.Shape->Grid, Done.Shape->Block,
                     Done.Shape->DynamicSharedBytes},
                    Done.EndNs - Done.StartNs);
    if (Done.Device && !LeavesCuptiAlone &&
        std::exchange(Watched, Done.Device) != Done.Device)
      Clocks.watch(*Done.Device);
  }
}

void Session::leave(CUpti_CallbackId Id, const CUpti_CallbackData &Data) {
  const auto Status = [&] {
    return *static_cast<const CUresult *>(Data.functionReturnValue);
  };
  if (Effects[Id] == Effect::InstantiatesGraph && Status() == CUDA_SUCCESS) {
    const OwnCalls Unfollowed;
    const auto [Made, Original] =
        *static_cast<const Instantiation *>(Data.functionParams);
    Graphs.add(*Made, Original, Data.context);
  }
  if (Effects[Id] == Effect::BeginsCapture && Status() == CUDA_SUCCESS)
    ++Captures;
  if (Effects[Id] == Effect::EndsCapture && Captures > 0 &&
      hasEndedCapture(Status()))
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
    Denied(Reason);
}

void Session::finish() {
  if (LeavesCuptiAlone.exchange(true))
    return;
  // Another thread's turn must end before CUPTI's exit handlers run.
  Others.enter();
  Others.leave();
  if (!HasEnded && !HasChosen && !Options.MetricsKernels.empty())
    warnOfNoMatch(Owner);
}

} // namespace

CounterSession *startHardwareCounters(const CounterSurroundings &Given,
                                      OnDenial Denied) {
  if (!Given.Tracing.WhyNoCounters.empty()) {
    Denied(Given.Tracing.WhyNoCounters);
    return nullptr;
  }
  const std::optional<ProfilerApi> Api = ProfilerApi::load(Given.Tracing);
  std::optional<DeviceControl> Device = DeviceControl::load();
  if (Api && Device)
    return new Session(Given, std::move(Denied), *Api, std::move(*Device));
  Denied("they need the CUPTI and the driver of CUDA 12.6 or later");
  return nullptr;
}

} // namespace gpuinstr::cuda
