#include "cuda/cupti/GraphFollower.h"

namespace gpuinstr::cuda {

void GraphFollower::enable(CUpti_SubscriberHandle Subscriber) {
  for (const CUpti_CallbackId Id :
       {CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING})
    Api.EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE, Id);
  if (Owner.file().mode() == format::Mode::Trace)
    for (const CUpti_CallbackId Id :
         {CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED,
          CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_DESTROY_STARTING})
      Api.EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE, Id);
}

void GraphFollower::onResource(CUpti_CallbackId Id,
                               const CUpti_ResourceData &Data) {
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

void GraphFollower::followEdges(CUpti_CallbackId Id,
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

void GraphFollower::onNodeCloned(uint64_t Node, const CUpti_GraphData &Graph) {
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

void GraphFollower::onInstantiated() {
  ThreadLog *Thread = Owner.thread();
  const Call *Open = Thread ? Thread->innermost() : nullptr;
  if (!Open)
    return;
  const std::lock_guard Guard(CopiesLock);
  const auto Made = CopiesByThread.extract(Thread->id());
  if (Made && Made.mapped().first == Open->Id.Sequence)
    Nodes.instantiated(Made.mapped().second, Open->Id.Operation);
}

void GraphFollower::onNodeCreated(uint64_t Node) {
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

uint64_t GraphFollower::nodeId(CUgraphNode Node) const {
  uint64_t Id = 0;
  return Node && Api.GetGraphNodeId(Node, &Id) == CUPTI_SUCCESS ? Id : 0;
}

} // namespace gpuinstr::cuda
