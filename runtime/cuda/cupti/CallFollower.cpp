#include "cuda/cupti/CallFollower.h"

#include "Callers.h"

#include <utility>

namespace gpuinstr::cuda {
namespace {

/// Stand in for the probes that calls from unwrapped code do not have. A call
/// that is only timed may have one inside it that issues work.
thread_local std::array<gpuinstr_probe, 2> StandIns;

/// What a callback at a call's start leaves for the one at its end.
enum : uint8_t { BeganHere = 1, IsControl = 2, HoldsRecords = 4 };

gpuinstr_probe &standInFor(const TracedFunction &Function) {
  return StandIns[Function.Kind == GPUINSTR_KIND_OTHER];
}

bool issuesWork(gpuinstr_kind Kind) {
  return Kind != GPUINSTR_KIND_OTHER && Kind != GPUINSTR_KIND_ALLOC &&
         Kind != GPUINSTR_KIND_FREE && Kind != GPUINSTR_KIND_SYNC;
}

/// Tells kernels apart until a module is unloaded, without reading their names,
/// which are long. It is 0 for other work.
uint64_t kernelKey(const TracedFunction &Function,
                   const CUpti_CallbackData &Data) {
  if (Function.Kind != GPUINSTR_KIND_KERNEL || !Data.symbolName)
    return 0;
  if (!Function.ReadLaunch)
    return hashText(Data.symbolName);
  return mixHash(0, reinterpret_cast<uintptr_t>(Data.symbolName),
                 reinterpret_cast<uintptr_t>(
                     Function.ReadLaunch(Data.functionParams).Kernel));
}

CUgraphExec graphOf(const CUpti_CallbackData &Launch) {
  return static_cast<const cuGraphLaunch_params *>(Launch.functionParams)
      ->hGraph;
}

/// A library runs one kernel for problems of many sizes. The grid's size, and
/// the program's own work just before, tell most of those apart.
uint32_t likenessOf(const ThreadLog &Thread, const TracedFunction &Function,
                    const CUpti_CallbackData &Data) {
  if (!Function.ReadLaunch)
    return 0;
  const auto Grid = Function.ReadLaunch(Data.functionParams).Grid;
  const uint64_t Blocks = uint64_t{Grid[0]} * Grid[1] * Grid[2];
  return Thread.lastProbedName() << 6 | __builtin_clzll(Blocks | 1);
}

} // namespace

CUptiResult CallFollower::subscribe(CounterSession *Counting) {
  Counters = Counting;
  if (const CUptiResult Result = Api.Subscribe(
          &Subscriber, Counters ? onCallbackWithCounters : onCallback, this))
    return Result;
  if (Counters)
    Counters->enableCallbacks(Subscriber);
  const TimedApis &Timed = currentRun().Options.Apis;
  std::vector<Switches::Callback> Switched;
  enableFunctions(CUPTI_CB_DOMAIN_DRIVER_API, Timed.Driver && !IsLight,
                  Switched);
  if (Timed.Runtime && !IsLight)
    enableFunctions(CUPTI_CB_DOMAIN_RUNTIME_API, true, Switched);
  for (const CUpti_CallbackId Id :
       {CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
        CUPTI_CBID_RESOURCE_GRAPHEXEC_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
        CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING})
    Api.EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE, Id);
  Graphs.enable(Subscriber);
  Power.connect(Subscriber, std::move(Switched));
  return CUPTI_SUCCESS;
}

// Memory and waits are followed even while nothing is recorded, because they
// change what is known of the work and memory that are.
void CallFollower::enableFunctions(CUpti_CallbackDomain Domain, bool All,
                                   std::vector<Switches::Callback> &Switched) {
  auto &Functions =
      Domain == CUPTI_CB_DOMAIN_DRIVER_API ? DriverFunctions : RuntimeFunctions;
  Functions.resize(CallbackIdLimit);
  for (CUpti_CallbackId Id = 1; Id < CallbackIdLimit; ++Id) {
    const char *Name = nullptr;
    if (Api.GetCallbackName(Domain, Id, &Name) != CUPTI_SUCCESS || !Name)
      continue;
    Functions[Id] = classifyFunction(Name, All);
    const bool IsDriver = Domain == CUPTI_CB_DOMAIN_DRIVER_API;
    if (IsDriver)
      Controls[Id] = controlOf(Name);
    if (IsDriver && Functions[Id])
      DriverKinds[Id] = Functions[Id]->Kind;
    if (Functions[Id] && issuesWork(Functions[Id]->Kind))
      Switched.push_back({Domain, Id});
    else if (Functions[Id] || (IsDriver && Controls[Id] != Control::None))
      Api.EnableCallback(1, Subscriber, Domain, Id);
  }
}

GPUINSTR_HOT_PATH void CallFollower::onCallback(void *Self,
                                                CUpti_CallbackDomain Domain,
                                                CUpti_CallbackId Id,
                                                const void *Data) {
  auto &Follower = *static_cast<CallFollower *>(Self);
  const auto &Given = *static_cast<const CUpti_CallbackData *>(Data);
  const bool IsResource = Domain == CUPTI_CB_DOMAIN_RESOURCE;
  const bool IsExit = !IsResource && Given.callbackSite == CUPTI_API_EXIT;
  // Only the end of a call that has no probe, or of a control, is of interest.
  if (IsExit && !*Given.correlationData)
    return;
  if (!IsResource && !IsExit) {
    *Given.correlationData = 0;
    if (Domain == CUPTI_CB_DOMAIN_DRIVER_API &&
        Follower.followQuickly(Id, Given))
      return;
  }
  Follower.follow(Domain, Id, Data);
}

void CallFollower::onCallbackWithCounters(void *Self,
                                          CUpti_CallbackDomain Domain,
                                          CUpti_CallbackId Id,
                                          const void *Data) {
  auto &Follower = *static_cast<CallFollower *>(Self);
  if (&Follower.Owner != Process::ifStarted())
    return;
  const auto &Given = *static_cast<const CUpti_CallbackData *>(Data);
  const bool IsDriver = Domain == CUPTI_CB_DOMAIN_DRIVER_API;
  if (Domain == CUPTI_CB_DOMAIN_RESOURCE)
    shielded([&] {
      Follower.Counters->onResource(
          Id, *static_cast<const CUpti_ResourceData *>(Data));
    });
  if (ThisThread.IsInOwnCalls)
    return;
  if (IsDriver && Given.callbackSite == CUPTI_API_EXIT)
    shielded([&] { Follower.Counters->leave(Id, Given); });
  onCallback(Self, Domain, Id, Data);
  if (IsDriver && Given.callbackSite == CUPTI_API_ENTER)
    shielded([&] { Follower.enterCounted(Id, Given); });
}

void CallFollower::enterCounted(CUpti_CallbackId Id,
                                const CUpti_CallbackData &Data) {
  const std::optional<TracedFunction> &Function = DriverFunctions[Id];
  ThreadLog *Thread = Owner.thread();
  Call *Open = Thread ? Thread->innermost() : nullptr;
  // An allocation or a free would disturb a replay too.
  const bool UsesDevice = Function && Function->Kind != GPUINSTR_KIND_OTHER &&
                          Function->Kind != GPUINSTR_KIND_SYNC;
  if (!Counters->enter(Id, Data, UsesDevice ? &*Function : nullptr, Open))
    return;
  Thread->dropHostTimes();
  Issuer Unrecorded{};
  Unrecorded.Ignored = true;
  Calls.remember(*Thread, Data.correlationId, Unrecorded);
}

/// The usual cases, which need no shield. A forked child has no mailbox and no
/// shortcut.
bool CallFollower::followQuickly(CUpti_CallbackId Id,
                                 const CUpti_CallbackData &Data) {
  ThreadLog *Thread = Process::threadIfAny();
  if (!Thread)
    return false;
  if (Call *Open = Thread->innermost()) {
    if (!Open->IsRepeat || DriverKinds[Id] != Open->Kind ||
        (!IsLight && !Correlations::hasRoom(*Thread)))
      return false;
    correlate(*Thread, *Open, Data.correlationId);
    return true;
  }
  if (!IsLight || !DriverFunctions[Id] ||
      DriverKinds[Id] != GPUINSTR_KIND_KERNEL || Owner.window().isHeld() ||
      Thread->launches().anyOpen() || Thread->isWindowDue())
    return false;
  const Shortcut *Known = Thread->shortcuts().find(
      shortcutKey(*Thread, *DriverFunctions[Id], Data));
  return Known && Thread->repeatUnlessSampled(*Known);
}

uint64_t CallFollower::shortcutKey(const ThreadLog &Thread,
                                   const TracedFunction &Function,
                                   const CUpti_CallbackData &Data) const {
  gpuinstr_probe OnStream;
  OnStream.flags = 0;
  OnStream.stream = 0;
  Function.Describe(Data.functionParams, OnStream);
  return sumHash(reinterpret_cast<uintptr_t>(&Function), OnStream.stream,
                 reinterpret_cast<uintptr_t>(Data.context),
                 kernelKey(Function, Data), likenessOf(Thread, Function, Data));
}

void CallFollower::followControl(Control Does, const CUpti_CallbackData &Data) {
  Window &Recording = Owner.window();
  if (Data.callbackSite == CUPTI_API_ENTER) {
    *Data.correlationData |= IsControl;
    if (Does != Control::BeginsCapture)
      return;
    Recording.hold();
    Power.followHold();
    return;
  }
  const int Status = *static_cast<const int *>(Data.functionReturnValue);
  if (Does == Control::BeginsCapture
          ? Status != 0
          : Does == Control::EndsCapture && hasEndedCapture(Status))
    Recording.release();
  // Only on request: many programs have these calls for another tool's sake.
  if ((Does == Control::Starts || Does == Control::Stops) &&
      !currentRun().Options.FromStart)
    Recording.set(Does == Control::Starts);
}

void CallFollower::follow(CUpti_CallbackDomain Domain, CUpti_CallbackId Id,
                          const void *Data) {
  // In a forked child the follower is the parent's.
  if (&Owner != Process::ifStarted() || ThisThread.IsInOwnCalls)
    return;
  shielded([&] {
    if (Domain == CUPTI_CB_DOMAIN_RESOURCE) {
      onResource(Id, *static_cast<const CUpti_ResourceData *>(Data));
      return;
    }
    const auto &Function = Domain == CUPTI_CB_DOMAIN_DRIVER_API
                               ? DriverFunctions[Id]
                               : RuntimeFunctions[Id];
    const auto &Given = *static_cast<const CUpti_CallbackData *>(Data);
    if (Function && Given.callbackSite == CUPTI_API_ENTER)
      onEnter(*Function, Given);
    else if (Function && (*Given.correlationData & BeganHere))
      onExit(*Function, Given);
    if (Function && IsLight)
      guardSample(*Function, Given);
    if (Domain == CUPTI_CB_DOMAIN_DRIVER_API && Controls[Id] != Control::None)
      followControl(Controls[Id], Given);
  });
}

// Another thread may switch tracing off between a call's choice and its work.
// For most calls, that only loses one sample of many.
void CallFollower::guardSample(const TracedFunction &Function,
                               const CUpti_CallbackData &Data) {
  if (Data.callbackSite == CUPTI_API_EXIT) {
    if (*Data.correlationData & HoldsRecords)
      Power.releaseRecords();
    return;
  }
  ThreadLog *Thread = issuesWork(Function.Kind) ? Owner.thread() : nullptr;
  if (!Thread)
    return;
  const Call *Open = Thread->innermost();
  const bool IsSample =
      Open && Open->Cuda.Correlation == Data.correlationId && Open->Weight;
  const bool NeedsTrace = Function.Kind == GPUINSTR_KIND_GRAPH
                              ? Sampled.needsTrace(graphOf(Data), IsSample)
                              : IsSample && Open->Chosen.IsCertain;
  if (!NeedsTrace)
    return;
  Power.holdRecords();
  *Data.correlationData |= HoldsRecords;
  if (!IsSample)
    Thread->addCostOfTracedGraph();
}

void CallFollower::onEnter(const TracedFunction &Function,
                           const CUpti_CallbackData &Data) {
  ThreadLog *Thread = Owner.thread();
  if (!Thread)
    return;
  // Counters switch the records only while the device is idle.
  if (issuesWork(Function.Kind) && !Counters)
    Power.prepareForWork();
  Call *Open = Thread->innermost();
  // What a call does inside itself is not the program's call, unless it is work
  // of another kind, or memory that no probe follows.
  const bool IsPartOfOpen =
      Open &&
      (issuesWork(Function.Kind) ? Open->Kind == Function.Kind
                                 : Function.Kind == GPUINSTR_KIND_OTHER ||
                                       Open->Probe != &StandIns[1]);
  if (!IsPartOfOpen)
    Thread->followWindow();
  if (!IsPartOfOpen && issuesWork(Function.Kind) &&
      Owner.window().skipsWork()) {
    Call Skipped;
    Skipped.Ignored = true;
    correlate(*Thread, Skipped, Data.correlationId);
    return;
  }
  if (!IsPartOfOpen)
    Open = beginUnprobed(*Thread, Function, Data);
  else if (Function.ReadLaunch && !Open->Cuda.Unprobed)
    Open->Cuda.Kernel = static_cast<CUfunction>(
        Function.ReadLaunch(Data.functionParams).Kernel);
  if (Open && issuesWork(Function.Kind))
    correlate(*Thread, *Open, Data.correlationId);
}

void CallFollower::correlate(ThreadLog &Thread, Call &Open,
                             uint32_t Correlation) {
  // A call may go to the driver several times, and is still one call.
  const bool IsFurtherPiece =
      Open.Cuda.Correlation != 0 && Open.Cuda.Correlation != Correlation;
  Open.Cuda.Correlation = Correlation;
  // Light mode drops the records of calls that it does not know.
  if (!IsLight || Open.Weight)
    Calls.remember(Thread, Correlation,
                   {Open.Id, Open.Device, Open.streamId(), Open.Range,
                    Open.Weight, Open.Chosen.Group, Open.Ignored,
                    Open.Name == 0, IsFurtherPiece});
}

Call *CallFollower::beginUnprobed(ThreadLog &Thread,
                                  const TracedFunction &Function,
                                  const CUpti_CallbackData &Data) {
  gpuinstr_probe &Probe = standInFor(Function) = {};
  Probe.backend = GPUINSTR_BACKEND_CUDA;
  Probe.kind = Function.Kind;
  Probe.frame = __builtin_frame_address(0);
  Probe.flags = Function.Flags;
  Function.Describe(Data.functionParams, Probe);
  Call *Open = Thread.open(Probe);
  if (!Open)
    return nullptr;
  *Data.correlationData = BeganHere;
  Open->Cuda.Unprobed = &Function;
  Power.OpenCalls += issuesWork(Function.Kind) ? 1 : 0;
  const uint64_t Epoch = Shortcuts::epoch();
  describeUnprobed(Thread, *Open, Data);
  if (Waits::concerns(*Open))
    Marks.begin(*Open);
  Owner.memory().begin(*Open, Thread.lastFree());
  countUnprobed(Thread, *Open);
  if (Open->NeedsContext)
    Open->Counted->Pending.setContext(
        Devices.context(Data.context, Open->Device));
  if (Open->IsByName && Open->Counted && !Open->Ignored &&
      !Owner.tickets().deviceFailed())
    Thread.shortcuts().add({shortcutKey(Thread, Function, Data), Epoch,
                            Open->Counted, Open->Stream});
  Thread.startClock(*Open);
  return Open;
}

void CallFollower::describeUnprobed(ThreadLog &Thread, Call &Open,
                                    const CUpti_CallbackData &Data) {
  uint32_t Ordinal = 0;
  if (Data.context && !Devices.hasOneDevice())
    Api.GetDeviceId(Data.context, &Ordinal);
  if (Open.Flags & GPUINSTR_HAS_STREAM)
    Open.Stream =
        Devices.stream(streamOf(*Open.Probe), Thread, [&] { return Ordinal; })
            .Stream;
  Open.Device = Devices.device(Ordinal);
  if (IsLight)
    Open.Likeness =
        Open.Kind == GPUINSTR_KIND_GRAPH
            ? Thread.likenessOfGraph(reinterpret_cast<uintptr_t>(graphOf(Data)))
            : likenessOf(Thread, *Open.Cuda.Unprobed, Data);
  if (const uint64_t Key = kernelKey(*Open.Cuda.Unprobed, Data))
    Open.Name = Thread.backends().KernelNames.get(
        sumHash(Key, ModulesUnloaded.load(std::memory_order_relaxed)),
        [&] { return Thread.name(Data.symbolName); });
}

void CallFollower::countUnprobed(ThreadLog &Thread, Call &Open) {
  const char *Site = Open.Cuda.Unprobed->Site.c_str();
  const Window &Recording = Owner.window();
  CallPath Path;
  if (const OpenLaunch *Launch = Open.Kind == GPUINSTR_KIND_KERNEL
                                     ? Thread.launches().take()
                                     : nullptr) {
    Site = Launch->Site;
    walkFrames(Launch->Origin, Thread.stack(), Path);
    if (python::IsPresent)
      python::addFrames(Owner, Thread, Path);
  } else if (IsLight && Open.Kind == GPUINSTR_KIND_KERNEL &&
             Recording.isOpen() && !Recording.isHeld() &&
             Owner.bursts().isActive() &&
             Thread.countUnlessSampled(Open, Site)) {
    return;
  } else if (Open.Kind != GPUINSTR_KIND_SYNC || Recording.isOpen()) {
    findCallers(Owner, Thread, Path, Open.Name);
  }
  Thread.count(Open, Site, Path);
}

void CallFollower::onExit(const TracedFunction &Function,
                          const CUpti_CallbackData &Data) {
  Power.OpenCalls -= issuesWork(Function.Kind) ? 1 : 0;
  ThreadLog *Thread = Owner.thread();
  gpuinstr_probe &Probe = standInFor(Function);
  Call *Open = Thread ? Thread->find(Probe) : nullptr;
  if (!Open || Open->Cuda.Unprobed != &Function)
    return;
  Thread->stopClock(*Open);
  if (Function.ReturnsStatus)
    Probe.status = *static_cast<const int *>(Data.functionReturnValue);
  if (Probe.status == CUDA_ERROR_NOT_READY)
    Probe.status = 0;
  if (Probe.status == 0)
    Function.DescribeResult(Data.functionParams, Probe);
  if (Probe.status == 0 && Waits::concerns(*Open)) {
    const OwnCalls Unfollowed;
    Marks.end(*Open);
  }
  if (isFatal(Probe.status))
    Owner.tickets().failDevice(Probe.status);
  end(*Thread, *Open);
  Owner.memory().end(*Open, Thread->lastFree());
  Thread->close(*Open);
}

void CallFollower::end(ThreadLog &Thread, Call &Open) {
  if ((Open.Flags & GPUINSTR_LAUNCHES_GRAPH) && !HasLaunchedGraphs)
    HasLaunchedGraphs = true;
  if (Open.Probe->memory == GPUINSTR_MEMORY_MANAGED && ManagedFailure)
    noteManagedFailure();
  if (Open.Cuda.Kernel && Open.Name && Open.Device && Open.Probe->status == 0)
    describeKernel(Open);
  if (Open.Cuda.Correlation &&
      (Open.Captured || Open.Probe->status != 0 || isWithoutWork(*Open.Probe)))
    Calls.forget(Thread, Open.Cuda.Correlation);
  else if (Open.Cuda.Correlation ||
           Open.Probe->memory == GPUINSTR_MEMORY_MANAGED)
    Process::expectWorkAtExit();
}

// An activity record leaves out the stack, which is where registers spill to.
void CallFollower::describeKernel(const Call &Open) {
  thread_local HandleCache<bool> Described;
  Described.get(mixHash(0, Open.Name, Open.Device->Id), 1, [&] {
    const OwnCalls Unfollowed;
    Owner.names().kernel({0, Open.Name, Open.Device->Id,
                          DriverApi.kernelAttribute(
                              Open.Cuda.Kernel, KernelAttribute::LocalBytes)});
    return true;
  });
}

void CallFollower::noteManagedFailure() {
  Owner.names().note("managed memory's migrations and faults are unknown: " +
                     Api.describe(ManagedFailure));
}

void CallFollower::onResource(CUpti_CallbackId Id,
                              const CUpti_ResourceData &Data) {
  if (Id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    enableManagedCounters();
    return;
  }
  if (Id == CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING) {
    Devices.forgetStream(
        reinterpret_cast<uintptr_t>(Data.resourceHandle.stream));
    return;
  }
  if (Id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
    ++ModulesUnloaded;
    Shortcuts::forgetAll();
    return;
  }
  if (Id == CUPTI_CBID_RESOURCE_GRAPHEXEC_DESTROY_STARTING)
    Sampled.forget(static_cast<const CUpti_GraphData *>(Data.resourceDescriptor)
                       ->graphExec);
  Graphs.onResource(Id, Data);
}

// They can be configured only once the driver is up.
void CallFollower::enableManagedCounters() {
  if (IsLight || CountsManaged.exchange(true))
    return;
  std::vector<CUpti_ActivityUnifiedMemoryCounterConfig> Counters;
  for (const auto Kind :
       {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
        CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH,
        CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD,
        CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT,
        CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT})
    Counters.push_back(
        {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES, Kind,
         0, 1});
  CUptiResult Result = Api.ActivityConfigureUnifiedMemoryCounter(
      Counters.data(), static_cast<uint32_t>(Counters.size()));
  if (!Result)
    Result = Api.ActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
  ManagedFailure = Result;
  CountsManaged = Result != CUPTI_ERROR_NOT_INITIALIZED;
}

} // namespace gpuinstr::cuda
