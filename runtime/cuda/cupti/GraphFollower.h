// Follows the making of graphs through CUPTI's callbacks, to learn which call
// each node comes from, and which nodes wait for which.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_GRAPHFOLLOWER_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_GRAPHFOLLOWER_H

#include "core/Process.h"
#include "cuda/cupti/GraphEdges.h"
#include "cuda/cupti/GraphNodes.h"
#include "cuda/cupti/Library.h"

namespace gpuinstr::cuda {

class GraphFollower {
public:
  GraphFollower(Process &Owner, const Cupti &Api, GraphNodes &Nodes)
      : Owner(Owner), Api(Api), Nodes(Nodes) {}

  void enable(CUpti_SubscriberHandle Subscriber);
  void onResource(CUpti_CallbackId Id, const CUpti_ResourceData &Data);

private:
  void onNodeCreated(uint64_t Node);
  void onNodeCloned(uint64_t Node, const CUpti_GraphData &Graph);
  void onInstantiated();
  void followEdges(CUpti_CallbackId Id, const CUpti_GraphData &Graph);
  uint64_t nodeId(CUgraphNode Node) const;

  Process &Owner;
  const Cupti &Api;
  GraphNodes &Nodes;
  GraphEdges Edges;
  std::mutex CopiesLock;
  /// The nodes that each thread's latest call has copied, with its sequence
  /// number.
  std::map<uint32_t, std::pair<uint64_t, std::vector<GraphNodes::Copy>>>
      CopiesByThread;
};

} // namespace gpuinstr::cuda

#endif
