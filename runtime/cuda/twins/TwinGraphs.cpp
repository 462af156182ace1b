#include "cuda/twins/TwinGraphs.h"

namespace gpuinstr::cuda {

constexpr const char *UncountedNodes =
    "probes do not count the kernels of a graph that was updated, is nested in "
    "another, is on another device, or is launched or updated from the device";

void TwinGraphs::addNode(CUgraphNode Handle, CUcontext Context,
                         Instance &Into) {
  CUgraphNodeType Type = CU_GRAPH_NODE_TYPE_EMPTY;
  CUDA_KERNEL_NODE_PARAMS P{};
  Api.GraphNodeGetType(Handle, &Type);
  if (Type == CU_GRAPH_NODE_TYPE_GRAPH ||
      Type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
    Into.HasUncountedNodes = true;
  if (Type != CU_GRAPH_NODE_TYPE_KERNEL)
    return;
  CUkernelNodeAttrValue Value{};
  if (Api.GraphKernelNodeGetParams(Handle, &P) || (P.ctx && P.ctx != Context)) {
    Into.HasUncountedNodes = true;
    return;
  }
  Into.IsUpdatedOnDevice |=
      !Api.GraphKernelNodeGetAttribute(
          Handle, CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE, &Value) &&
      Value.deviceUpdatableKernelNode.deviceUpdatable;
  uint64_t Id = 0;
  Tracing.GetGraphNodeId(Handle, &Id);
  Node &Own = Into.Nodes.emplace_back(
      Node{Handle, Origins.operationOf(Id), P, requestOf(P)});
  Own.Request.IsCooperative =
      !Api.GraphKernelNodeGetAttribute(Handle, CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                                       &Value) &&
      Value.cooperative;
  Own.Request.IsInClusters =
      !Api.GraphKernelNodeGetAttribute(
          Handle, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, &Value) &&
      Value.clusterDim.x * Value.clusterDim.y * Value.clusterDim.z > 1;
  // The program may change the original's arguments later.
  CUfunction Function = Api.loadFunction(Own.Request.Kernel);
  if (const char *Kernel = DriverApi.kernelName(Own.Request.Kernel))
    Into.HasTwins |= Runner.knows(Kernel);
  size_t Offset = 0;
  size_t Bytes = 0;
  while (P.kernelParams && Function &&
         !Api.FuncGetParamInfo(Function, Own.Values.size(), &Offset, &Bytes)) {
    const auto *Start =
        static_cast<const char *>(P.kernelParams[Own.Values.size()]);
    Own.Arguments.push_back(
        Own.Values.emplace_back(Start, Start + Bytes).data());
  }
  Own.Request.Arguments = Own.Parameters.kernelParams =
      Own.Arguments.empty() ? nullptr : Own.Arguments.data();
  Own.Parameters.extra = nullptr;
}

void TwinGraphs::add(CUgraphExec Launched, CUgraph Original,
                     CUcontext Context) {
  cuuint64_t Flags = 0;
  size_t Count = 0;
  if (Api.GraphExecGetFlags(Launched, &Flags) ||
      Flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH ||
      Api.GraphGetNodes(Original, nullptr, &Count))
    return;
  std::vector<CUgraphNode> Handles(Count);
  Instance New{Launched, Original, Api.idOf(Context)};
  if (!Count || !Api.GraphGetNodes(Original, Handles.data(), &Count))
    for (CUgraphNode Handle : Handles)
      addNode(Handle, Context, New);
  if (New.IsUpdatedOnDevice)
    return;
  const std::lock_guard Guard(Lock);
  Instances[Launched] = std::make_shared<const Instance>(std::move(New));
}

bool TwinGraphs::isNeeded(CUgraph Original) const {
  return std::any_of(Instances.begin(), Instances.end(), [&](const auto &Own) {
    return Own.second->Original == Original && Own.second->HasTwins;
  });
}

void TwinGraphs::forget(CUgraphExec Launched) {
  std::unique_lock Guard(Lock);
  const auto Gone = Instances.extract(Launched);
  if (!Gone || isNeeded(Gone.mapped()->Original) ||
      !Spared.erase(Gone.mapped()->Original))
    return;
  Guard.unlock();
  Api.GraphDestroy(Gone.mapped()->Original);
}

void TwinGraphs::forgetAll() {
  const std::lock_guard Guard(Lock);
  // The program can no longer reach the nodes of a graph that it has destroyed.
  for (auto Next = Instances.begin(); Next != Instances.end();)
    Next = Spared.count(Next->second->Original) ? std::next(Next)
                                                : Instances.erase(Next);
}

CUgraph TwinGraphs::spare(CUgraph Original) {
  const std::lock_guard Guard(Lock);
  CUgraph Empty = nullptr;
  if (!isNeeded(Original))
    return Original;
  // Without a graph to destroy, the program's call fails and the original
  // stays.
  Api.GraphCreate(&Empty, 0);
  Spared.insert(Original);
  return Empty;
}

TwinGraphs::Turn TwinGraphs::begin(CUgraphExec Launched, CUcontext Context,
                                   CUstream Stream, const Call &Open) {
  std::unique_lock Guard(Lock);
  const auto Known = Instances.find(Launched);
  Turn Own{Known == Instances.end() ? nullptr : Known->second};
  Guard.unlock();
  if (!Own.Of || Own.Of->Context != Api.idOf(Context)) {
    Owner.names().note(UncountedNodes);
    return {};
  }
  if (Own.Of->HasUncountedNodes)
    Owner.names().note(UncountedNodes);
  if (!Own.Of->HasTwins) {
    if (!Own.Of->Nodes.empty())
      Owner.names().note(TwinRunner::NotBuilt);
    return {};
  }
  for (const Node &Next : Own.Of->Nodes) {
    Work Description = workOf(Open);
    Description.Kind = GPUINSTR_KIND_KERNEL;
    Description.Range = Open.Range;
    Description.Call.Operation =
        Next.Operation ? Next.Operation : Open.Id.Operation;
    const char *Kernel = DriverApi.kernelName(Next.Request.Kernel);
    std::unique_ptr<Substitution> Taken =
        Kernel && Next.Operation != GraphNodes::Excluded
            ? Runner.begin(Context, Stream, Kernel, Next.Request, Description)
            : nullptr;
    if (!Taken)
      continue;
    CUDA_KERNEL_NODE_PARAMS P = Next.Parameters;
    P.func = Taken->Replacement.Function;
    P.kern = nullptr;
    P.kernelParams = Taken->Arguments.data();
    if (!Api.GraphExecKernelNodeSetParams(Launched, Next.Handle, &P)) {
      Own.Taken.emplace_back(&Next, std::move(Taken));
      continue;
    }
    Owner.names().note("the driver refused to put a twin into a graph, so some "
                       "of its kernels have no counters");
    Runner.end(std::move(Taken), false);
  }
  return Own;
}

// An update leaves alone the launches that have already been made.
void TwinGraphs::end(Turn Own, bool WasLaunched) {
  std::vector<Work> Counted;
  for (auto &[Original, Taken] : Own.Taken) {
    if (Api.GraphExecKernelNodeSetParams(Own.Of->Launched, Original->Handle,
                                         &Original->Parameters))
      Owner.names().warnOnce(
          "a graph's kernel could not be put back in its twin's place, so its "
          "later launches are slow, are not recorded, and spoil the counters");
    Counted.emplace_back(Taken->Description).Flags |= format::CountsAsCall;
    Runner.end(std::move(Taken), WasLaunched);
  }
  if (WasLaunched)
    Owner.work().add(Counted);
}

} // namespace gpuinstr::cuda
