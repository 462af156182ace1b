#include "cuda/cupti/CallFollower.h"

#include "Callers.h"

#include <utility>

namespace gpuinstr::cuda {
namespace {

/// Stand in for the probes that calls from unwrapped code do not have. A call
/// that is only timed may have one inside it that issues work.
thread_local std::array<gpuinstr_probe, 2> StandIns;

constexpr uint64_t BeganHere = 1;

gpuinstr_probe &standInFor(const TracedFunction &Function) {
  return StandIns[Function.Kind == GPUINSTR_KIND_OTHER];
}

bool issuesWork(gpuinstr_kind Kind) {
  return Kind != GPUINSTR_KIND_OTHER && Kind != GPUINSTR_KIND_ALLOC &&
         Kind != GPUINSTR_KIND_FREE && Kind != GPUINSTR_KIND_SYNC;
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
  enableFunctions(CUPTI_CB_DOMAIN_DRIVER_API, Timed.Driver);
  if (Timed.Runtime)
    enableFunctions(CUPTI_CB_DOMAIN_RUNTIME_API, true);
  for (const CUpti_CallbackId Id :
       {CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
        CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING})
    Api.EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE, Id);
  if (Owner.file().mode() == format::Mode::Trace)
    for (const CUpti_CallbackId Id :
         {CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED,
          CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_DESTROY_STARTING})
      Api.EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE, Id);
  return CUPTI_SUCCESS;
}

void CallFollower::enableFunctions(CUpti_CallbackDomain Domain, bool All) {
  auto &Functions =
      Domain == CUPTI_CB_DOMAIN_DRIVER_API ? DriverFunctions : RuntimeFunctions;
  Functions.resize(CallbackIdLimit);
  for (CUpti_CallbackId Id = 1; Id < CallbackIdLimit; ++Id) {
    const char *Name = nullptr;
    if (Api.GetCallbackName(Domain, Id, &Name) != CUPTI_SUCCESS || !Name)
      continue;
    Functions[Id] = classifyFunction(Name, All);
    if (Functions[Id] && Domain == CUPTI_CB_DOMAIN_DRIVER_API)
      DriverKinds[Id] = Functions[Id]->Kind;
    if (Functions[Id])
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
  // Only the end of a call that has no probe is of interest.
  if (IsExit && *Given.correlationData != BeganHere)
    return;
  if (!IsResource && !IsExit) {
    *Given.correlationData = 0;
    if (Domain == CUPTI_CB_DOMAIN_DRIVER_API &&
        Follower.followRepeat(Id, Given))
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

/// The usual case, which needs no shield. A forked child has no mailbox.
bool CallFollower::followRepeat(CUpti_CallbackId Id,
                                const CUpti_CallbackData &Data) {
  ThreadLog *Thread = Process::threadIfAny();
  Call *Open = Thread ? Thread->innermost() : nullptr;
  if (!Open || !Open->IsRepeat || DriverKinds[Id] != Open->Kind ||
      !Correlations::hasRoom(*Thread))
    return false;
  correlate(*Thread, *Open, Data.correlationId);
  return true;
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
    if (Function && Given.callbackSite == CUPTI_API_EXIT)
      onExit(*Function, Given);
    else if (Function)
      onEnter(*Function, Given);
  });
}

void CallFollower::onEnter(const TracedFunction &Function,
                           const CUpti_CallbackData &Data) {
  ThreadLog *Thread = Owner.thread();
  if (!Thread)
    return;
  Call *Open = Thread->innermost();
  // What a call does inside itself is not the program's call, unless it is work
  // of another kind, or memory that no probe follows.
  const bool IsPartOfOpen =
      Open &&
      (issuesWork(Function.Kind) ? Open->Kind == Function.Kind
                                 : Function.Kind == GPUINSTR_KIND_OTHER ||
                                       Open->Probe != &StandIns[1]);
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
  Calls.remember(Thread, Correlation,
                 {Open.Id, Open.Device, Open.streamId(), Open.Range,
                  Open.Ignored, Open.Name == 0, IsFurtherPiece});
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
  uint32_t Ordinal = 0;
  if (Data.context)
    Api.GetDeviceId(Data.context, &Ordinal);
  Open->Device = Devices.device(Ordinal);
  if (Probe.flags & GPUINSTR_HAS_STREAM)
    Open->Stream =
        Devices.stream(streamOf(Probe), Thread, [&] { return Ordinal; }).Stream;
  const OpenLaunch *Launch = nullptr;
  if (Function.Kind == GPUINSTR_KIND_KERNEL) {
    Open->Name = Data.symbolName ? Thread.name(Data.symbolName) : 0;
    Launch = Thread.launches().take();
  }
  CallPath Path;
  if (Launch)
    walkFrames(Launch->Origin, Thread.stack(), Path);
  else
    findCallers(Owner, Thread, Path);
  if (Launch && python::IsPresent)
    python::addFrames(Owner, Thread, Path);
  if (Waits::concerns(*Open))
    Marks.begin(*Open);
  Owner.memory().begin(*Open, Thread.lastFree());
  Thread.count(*Open, Launch ? Launch->Site : Function.Site.c_str(), Path);
  if (Open->NeedsContext)
    Open->Counted->Pending.setContext(
        Devices.context(Data.context, Open->Device));
  Thread.startClock(*Open);
  return Open;
}

void CallFollower::onExit(const TracedFunction &Function,
                          const CUpti_CallbackData &Data) {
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
  if (Id == CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED ||
      Id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED ||
      Id == CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED ||
      Id == CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_DESTROY_STARTING)
    followEdges(Id,
                *static_cast<const CUpti_GraphData *>(Data.resourceDescriptor));
  if (Id == CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED)
    onInstantiated();
  if (Id != CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED &&
      Id != CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED &&
      Id != CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING)
    return;
  const auto &Graph =
      *static_cast<const CUpti_GraphData *>(Data.resourceDescriptor);
  const uint64_t Node = nodeId(Graph.node);
  if (!Node)
    return;
  if (Id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED)
    onNodeCreated(Node);
  else if (Id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED)
    onNodeCloned(Node, Graph);
  else
    Nodes.retire(Node);
}

void CallFollower::followEdges(CUpti_CallbackId Id,
                               const CUpti_GraphData &Graph) {
  ThreadLog *Thread =
      Owner.file().mode() == format::Mode::Trace ? Owner.thread() : nullptr;
  if (!Thread)
    return;
  if (Id == CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED) {
    for (const auto &[From, To] : Edges.instantiated(Thread->id(), Graph.graph))
      Thread->addGraphEdge(From, To);
  } else if (Id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) {
    Edges.nodeCopied(Thread->id(), Graph.originalGraph, nodeId(Graph.node));
  } else {
    // Despite its description in CUPTI's header, `dependency` is the earlier
    // node.
    Edges.edgeChanged(Thread->id(),
                      {nodeId(Graph.dependency), nodeId(Graph.node)},
                      Id == CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED);
  }
}

void CallFollower::onNodeCloned(uint64_t Node, const CUpti_GraphData &Graph) {
  GraphNodes::Copy Made{0, Nodes.clone(nodeId(Graph.originalNode), Node)};
  ThreadLog *Thread = Owner.thread();
  const Call *Open = Thread ? Thread->innermost() : nullptr;
  if (!Open || Api.GetGraphId(Graph.graph, &Made.Graph) != CUPTI_SUCCESS)
    return;
  const std::lock_guard Guard(CopiesLock);
  auto &[Sequence, Copies] = CopiesByThread[Thread->id()];
  if (std::exchange(Sequence, Open->Id.Sequence) != Open->Id.Sequence)
    Copies.clear();
  Copies.push_back(Made);
}

void CallFollower::onInstantiated() {
  ThreadLog *Thread = Owner.thread();
  const Call *Open = Thread ? Thread->innermost() : nullptr;
  if (!Open)
    return;
  const std::lock_guard Guard(CopiesLock);
  const auto Made = CopiesByThread.extract(Thread->id());
  if (Made && Made.mapped().first == Open->Id.Sequence)
    Nodes.instantiated(Made.mapped().second, Open->Id.Operation);
}

// They can be configured only once the driver is up.
void CallFollower::enableManagedCounters() {
  if (CountsManaged.exchange(true))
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
}

void CallFollower::onNodeCreated(uint64_t Node) {
  ThreadLog *Thread = Owner.thread();
  Call *Open = Thread ? Thread->innermost() : nullptr;
  // Instantiating makes nodes too, but those are copies.
  if (!Open || !(Open->Flags & GPUINSTR_ADDS_GRAPH_NODE ||
                 (Open->Cuda.Correlation && Open->Kind != GPUINSTR_KIND_GRAPH)))
    return;
  Open->Captured = true;
  Nodes.add(Node, {Open->Excluded ? GraphNodes::Excluded : Open->Id.Operation,
                   Open->Name});
}

uint64_t CallFollower::nodeId(CUgraphNode Node) const {
  uint64_t Id = 0;
  return Node && Api.GetGraphNodeId(Node, &Id) == CUPTI_SUCCESS ? Id : 0;
}

} // namespace gpuinstr::cuda
