#include "cuda/cupti/CallFollower.h"

namespace gpuinstr::cuda {
namespace {

/// Stands in for the probe that a call from unwrapped code does not have.
thread_local gpuinstr_probe Unprobed;

} // namespace

CUptiResult CallFollower::subscribe() {
  // Well past the last id of any release so far.
  constexpr CUpti_CallbackId IdLimit = 2048;
  if (const CUptiResult Result = Api.Subscribe(&Subscriber, onCallback, this))
    return Result;
  Functions.resize(IdLimit);
  for (CUpti_CallbackId Id = 1; Id < IdLimit; ++Id) {
    const char *Name = nullptr;
    if (Api.GetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, Id, &Name) !=
            CUPTI_SUCCESS ||
        !Name)
      continue;
    Functions[Id] = classifyDriverFunction(Name);
    if (Functions[Id])
      Api.EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_DRIVER_API, Id);
  }
  for (const CUpti_CallbackId Id :
       {CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING})
    Api.EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE, Id);
  return CUPTI_SUCCESS;
}

void CallFollower::onCallback(void *Self, CUpti_CallbackDomain Domain,
                              CUpti_CallbackId Id, const void *Data) {
  auto &Follower = *static_cast<CallFollower *>(Self);
  if (&Follower.Owner != Process::ifStarted())
    return; // A forked child.
  shielded([&] {
    if (Domain == CUPTI_CB_DOMAIN_RESOURCE) {
      Follower.onResource(Id, *static_cast<const CUpti_ResourceData *>(Data));
      return;
    }
    const auto &Function = Follower.Functions.at(Id);
    const auto &Driver = *static_cast<const CUpti_CallbackData *>(Data);
    if (Driver.callbackSite == CUPTI_API_EXIT)
      Follower.onDriverExit(Driver);
    else if (Function)
      Follower.onDriverEnter(*Function, Driver);
  });
}

void CallFollower::onDriverEnter(const WorkFunction &Function,
                                 const CUpti_CallbackData &Data) {
  *Data.correlationData = 0;
  ThreadLog *Thread = Owner.thread();
  if (!Thread)
    return;
  Call *Open = Thread->innermost();
  if (!Open || Open->Kind != Function.Kind) {
    Open = beginUnprobed(*Thread, Function, Data);
    *Data.correlationData = Open ? 1 : 0;
  }
  if (!Open)
    return;
  // A call may go to the driver several times, and is still one call.
  const bool IsFurtherPiece =
      Open->VendorId != 0 && Open->VendorId != Data.correlationId;
  Open->VendorId = Data.correlationId;
  Calls.remember(Data.correlationId, {Open->Id, Open->Device, Open->Stream,
                                      Open->Name == 0, IsFurtherPiece});
}

Call *CallFollower::beginUnprobed(ThreadLog &Thread,
                                  const WorkFunction &Function,
                                  const CUpti_CallbackData &Data) {
  Unprobed = {};
  Unprobed.backend = GPUINSTR_BACKEND_CUDA;
  Unprobed.kind = Function.Kind;
  Unprobed.frame = __builtin_frame_address(0);
  Call *Open = Thread.open(Unprobed);
  if (!Open)
    return nullptr;
  uint32_t Ordinal = 0;
  if (Data.context)
    Api.GetDeviceId(Data.context, &Ordinal);
  Open->Device = Devices.device(Ordinal);
  if (Function.StreamOf)
    Open->Stream = Devices
                       .stream(Function.StreamOf(Data.functionParams),
                               Function.ZeroIsPerThread, Ordinal, Thread.id())
                       .Id;
  OpenLaunch *Launch = nullptr;
  if (Function.Kind == GPUINSTR_KIND_KERNEL) {
    Open->Name = Data.symbolName ? Thread.name(Data.symbolName) : 0;
    Launch = Thread.launches().innermostUnclaimed();
  }
  CallPath Path;
  if (Launch) {
    Launch->CountedElsewhere = true;
    walkFrames(Launch->Origin, Thread.stack(), Path);
  } else {
    unwindFrames(Path);
  }
  Thread.count(*Open, Launch ? Launch->Site : Function.Site.c_str(), Path);
  return Open;
}

void CallFollower::onDriverExit(const CUpti_CallbackData &Data) {
  ThreadLog *Thread = *Data.correlationData ? Owner.thread() : nullptr;
  Call *Open = Thread ? Thread->find(Unprobed) : nullptr;
  if (!Open)
    return;
  Open->EndNs = os::monotonicNs();
  Unprobed.status = *static_cast<const CUresult *>(Data.functionReturnValue);
  end(*Open);
  Thread->close(*Open);
}

void CallFollower::end(Call &Open) {
  if (Open.VendorId == 0)
    return;
  if (Open.Captured)
    Calls.forget(Open.VendorId);
  else
    Owner.expectWorkAtExit();
}

void CallFollower::onResource(CUpti_CallbackId Id,
                              const CUpti_ResourceData &Data) {
  if (Id == CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING) {
    Devices.forgetStream(
        reinterpret_cast<uintptr_t>(Data.resourceHandle.stream));
    return;
  }
  const auto &Graph =
      *static_cast<const CUpti_GraphData *>(Data.resourceDescriptor);
  const uint64_t Node = nodeId(Graph.node);
  if (!Node)
    return;
  if (Id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED)
    onNodeCreated(Node);
  else if (Id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED)
    Nodes.clone(nodeId(Graph.originalNode), Node);
  else
    Nodes.retire(Node);
}

void CallFollower::onNodeCreated(uint64_t Node) {
  ThreadLog *Thread = Owner.thread();
  Call *Open = Thread ? Thread->innermost() : nullptr;
  // Instantiating makes nodes too, but those are copies.
  if (!Open || !(Open->Flags & GPUINSTR_ADDS_GRAPH_NODE ||
                 (Open->VendorId && Open->Kind != GPUINSTR_KIND_GRAPH)))
    return;
  Open->Captured = true;
  Nodes.add(Node, Open->Id.Operation);
}

uint64_t CallFollower::nodeId(CUgraphNode Node) const {
  uint64_t Id = 0;
  return Node && Api.GetGraphNodeId(Node, &Id) == CUPTI_SUCCESS ? Id : 0;
}

} // namespace gpuinstr::cuda
