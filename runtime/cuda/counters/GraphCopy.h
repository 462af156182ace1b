// A copy of an instantiated graph, whose nodes can be run one at a time. CUPTI
// cannot count a kernel while its graph launches it.
#ifndef GPUINSTR_RUNTIME_CUDA_COUNTERS_GRAPHCOPY_H
#define GPUINSTR_RUNTIME_CUDA_COUNTERS_GRAPHCOPY_H

#include "cuda/DriverFunctions.h"
#include "cuda/cupti/TracedFunctions.h"

#include <functional>
#include <vector>

#define GPUINSTR_GRAPH_FUNCTIONS(F)                                            \
  F(GraphClone, )                                                              \
  F(GraphDestroy, )                                                            \
  F(GraphGetNodes, )                                                           \
  F(GraphGetEdges, _v2)                                                        \
  F(GraphNodeFindInClone, )                                                    \
  F(GraphNodeGetType, )                                                        \
  F(GraphKernelNodeGetParams, _v2)                                             \
  F(GraphKernelNodeGetAttribute, )                                             \
  F(GraphMemcpyNodeGetParams, )                                                \
  F(GraphMemsetNodeGetParams, )                                                \
  F(PointerGetAttribute, )                                                     \
  F(CtxSynchronize, )                                                          \
  F(LaunchKernelEx, )                                                          \
  F(Memcpy3D, _v2)                                                             \
  F(MemsetD2D8, _v2)                                                           \
  F(MemsetD2D16, _v2)                                                          \
  F(MemsetD2D32, _v2)

namespace gpuinstr::cuda {

struct GraphApi {
  GPUINSTR_DRIVER_FUNCTIONS(GPUINSTR_GRAPH_FUNCTIONS)

  static std::optional<GraphApi> load() { return loadFromDriver<GraphApi>(); }
};

class GraphCopy {
public:
  struct Node {
    CUgraphNodeType Type;
    CUgraphNode Handle;
    /// The call that added the node; 0 if it is unknown.
    uint32_t Operation;
    /// Of a kernel.
    LaunchRequest Request = {};
  };

  GraphCopy(const GraphApi &Api, CUgraph Original, CUcontext Context,
            const std::function<uint32_t(CUgraphNode)> &OperationOf);

  /// The nodes that change the device's memory, in an order that their edges
  /// allow. Empty if the graph has a node that cannot be run by itself.
  const std::vector<Node> &nodes() const { return Nodes; }
  /// Waits for the node to end.
  bool run(const Node &Next) const;
  /// Not left to a destructor, which might run after the driver has gone.
  void destroy();

private:
  std::vector<CUgraphNode> inOrder(CUgraph Graph) const;
  bool add(Node Next, CUcontext Context);
  bool isOwnMemory(CUmemorytype Type, CUdeviceptr Address,
                   CUcontext Context) const;
  CUresult launch(CUgraphNode Kernel) const;
  CUresult copy(CUgraphNode Memcpy) const;
  CUresult fill(CUgraphNode Memset) const;

  const GraphApi &Api;
  CUgraph Clone = nullptr;
  std::vector<Node> Nodes;
  bool HasSkippedCopy = false;
};

} // namespace gpuinstr::cuda

#endif
