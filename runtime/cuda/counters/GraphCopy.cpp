#include "cuda/counters/GraphCopy.h"

#include <map>

namespace gpuinstr::cuda {

GraphCopy::GraphCopy(const GraphApi &Api, CUgraph Original, CUcontext Context,
                     const std::function<uint32_t(CUgraphNode)> &OperationOf)
    : Api(Api) {
  // The program may destroy the original, with its kernels' arguments.
  if (Api.GraphClone(&Clone, Original))
    return;
  for (CUgraphNode Own : inOrder(Original)) {
    Node Next{CU_GRAPH_NODE_TYPE_EMPTY, nullptr, OperationOf(Own)};
    if (Api.GraphNodeFindInClone(&Next.Handle, Own, Clone) ||
        Api.GraphNodeGetType(Next.Handle, &Next.Type) || !add(Next, Context)) {
      destroy();
      return;
    }
  }
}

void GraphCopy::destroy() {
  if (Clone)
    Api.GraphDestroy(Clone);
  Clone = nullptr;
  Nodes.clear();
}

std::vector<CUgraphNode> GraphCopy::inOrder(CUgraph Graph) const {
  size_t NodeCount = 0;
  size_t EdgeCount = 0;
  if (Api.GraphGetNodes(Graph, nullptr, &NodeCount) ||
      Api.GraphGetEdges(Graph, nullptr, nullptr, nullptr, &EdgeCount))
    return {};
  std::vector<CUgraphNode> All(NodeCount);
  std::vector<CUgraphNode> From(EdgeCount);
  std::vector<CUgraphNode> To(EdgeCount);
  std::vector<CUgraphEdgeData> Kinds(EdgeCount);
  if (Api.GraphGetNodes(Graph, All.data(), &NodeCount) ||
      (EdgeCount && Api.GraphGetEdges(Graph, From.data(), To.data(),
                                      Kinds.data(), &EdgeCount)))
    return {};
  std::map<CUgraphNode, size_t> Awaited;
  std::multimap<CUgraphNode, CUgraphNode> Followers;
  for (size_t I = 0; I < EdgeCount; ++I) {
    ++Awaited[To[I]];
    Followers.emplace(From[I], To[I]);
  }
  std::vector<CUgraphNode> Order;
  for (CUgraphNode Next : All)
    if (!Awaited.count(Next))
      Order.push_back(Next);
  for (size_t I = 0; I < Order.size(); ++I)
    for (auto [Edge, End] = Followers.equal_range(Order[I]); Edge != End;
         ++Edge)
      if (--Awaited[Edge->second] == 0)
        Order.push_back(Edge->second);
  return Order;
}

bool GraphCopy::isOwnMemory(CUmemorytype Type, CUdeviceptr Address,
                            CUcontext Context) const {
  if (Type == CU_MEMORYTYPE_HOST || Type == CU_MEMORYTYPE_ARRAY)
    return Type == CU_MEMORYTYPE_ARRAY;
  // Memory from a pool belongs to no context.
  CUcontext Owner = nullptr;
  return !Api.PointerGetAttribute(&Type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                  Address) &&
         Type == CU_MEMORYTYPE_DEVICE &&
         !Api.PointerGetAttribute(static_cast<void *>(&Owner),
                                  CU_POINTER_ATTRIBUTE_CONTEXT, Address) &&
         (!Owner || Owner == Context);
}

bool GraphCopy::add(Node Next, CUcontext Context) {
  if (Next.Type == CU_GRAPH_NODE_TYPE_KERNEL) {
    CUDA_KERNEL_NODE_PARAMS P{};
    CUkernelNodeAttrValue Needs{};
    if (Api.GraphKernelNodeGetParams(Next.Handle, &P) ||
        Api.GraphKernelNodeGetAttribute(
            Next.Handle, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &Needs) ||
        Needs.cooperative || (P.ctx && P.ctx != Context))
      return false;
    Next.Request = requestOf(P);
  } else if (Next.Type == CU_GRAPH_NODE_TYPE_MEMCPY) {
    CUDA_MEMCPY3D P{};
    if (Api.GraphMemcpyNodeGetParams(Next.Handle, &P))
      return false;
    // Nothing outside the device may be written, so nothing may be read back
    // from there later.
    if (!isOwnMemory(P.dstMemoryType, P.dstDevice, Context))
      return HasSkippedCopy = true;
    if (HasSkippedCopy && !isOwnMemory(P.srcMemoryType, P.srcDevice, Context))
      return false;
  } else if (Next.Type == CU_GRAPH_NODE_TYPE_MEMSET) {
    CUDA_MEMSET_NODE_PARAMS P{};
    if (Api.GraphMemsetNodeGetParams(Next.Handle, &P) ||
        !isOwnMemory(CU_MEMORYTYPE_UNIFIED, P.dst, Context))
      return false;
  } else {
    return Next.Type == CU_GRAPH_NODE_TYPE_EMPTY ||
           Next.Type == CU_GRAPH_NODE_TYPE_EVENT_RECORD;
  }
  Nodes.push_back(Next);
  return true;
}

CUresult GraphCopy::launch(CUgraphNode Kernel) const {
  CUDA_KERNEL_NODE_PARAMS P{};
  CUlaunchAttribute Cluster{};
  Cluster.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
  if (const CUresult Result = Api.GraphKernelNodeGetParams(Kernel, &P))
    return Result;
  Api.GraphKernelNodeGetAttribute(Kernel, Cluster.id, &Cluster.value);
  const CUlaunchConfig Config{
      P.gridDimX,       P.gridDimY,
      P.gridDimZ,       P.blockDimX,
      P.blockDimY,      P.blockDimZ,
      P.sharedMemBytes, nullptr,
      &Cluster,         Cluster.value.clusterDim.x ? 1U : 0U};
  return Api.LaunchKernelEx(
      &Config, P.func ? P.func : reinterpret_cast<CUfunction>(P.kern),
      P.kernelParams, P.kernelParams ? nullptr : P.extra);
}

CUresult GraphCopy::fill(CUgraphNode Memset) const {
  CUDA_MEMSET_NODE_PARAMS P{};
  if (const CUresult Result = Api.GraphMemsetNodeGetParams(Memset, &P))
    return Result;
  const size_t Pitch = P.height > 1 ? P.pitch : P.width * P.elementSize;
  if (P.elementSize == 1)
    return Api.MemsetD2D8(P.dst, Pitch, P.value, P.width, P.height);
  return P.elementSize == 2
             ? Api.MemsetD2D16(P.dst, Pitch, P.value, P.width, P.height)
             : Api.MemsetD2D32(P.dst, Pitch, P.value, P.width, P.height);
}

CUresult GraphCopy::copy(CUgraphNode Memcpy) const {
  CUDA_MEMCPY3D P{};
  const CUresult Result = Api.GraphMemcpyNodeGetParams(Memcpy, &P);
  return Result ? Result : Api.Memcpy3D(&P);
}

bool GraphCopy::run(const Node &Next) const {
  const CUresult Result =
      Next.Type == CU_GRAPH_NODE_TYPE_KERNEL   ? launch(Next.Handle)
      : Next.Type == CU_GRAPH_NODE_TYPE_MEMSET ? fill(Next.Handle)
                                               : copy(Next.Handle);
  return !Result && !Api.CtxSynchronize();
}

} // namespace gpuinstr::cuda
