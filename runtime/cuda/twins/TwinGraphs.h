// Has twins take the place of a graph's kernels for one launch, by updating the
// instantiated graph before that launch and again after it.
#ifndef GPUINSTR_RUNTIME_CUDA_TWINS_TWINGRAPHS_H
#define GPUINSTR_RUNTIME_CUDA_TWINS_TWINGRAPHS_H

#include "cuda/cupti/GraphNodes.h"
#include "cuda/cupti/Library.h"
#include "cuda/twins/TwinRunner.h"

namespace gpuinstr::cuda {

class TwinGraphs {
public:
  TwinGraphs(Process &Owner, const Cupti &Tracing, const Driver &DriverApi,
             const TwinApi &Api, GraphNodes &Origins, TwinRunner &Runner)
      : Owner(Owner), Tracing(Tracing), DriverApi(DriverApi), Api(Api),
        Origins(Origins), Runner(Runner) {}

  void add(CUgraphExec Launched, CUgraph Original, CUcontext Context);
  /// It is being changed or destroyed.
  void forget(CUgraphExec Launched);
  /// Some graph is losing a node, so no node's handle can be trusted.
  void forgetAll();
  /// An update names the original's nodes, so the original has to outlive its
  /// instances. Returns the graph that the program should destroy instead.
  CUgraph spare(CUgraph Original);

  struct Node {
    CUgraphNode Handle;
    uint32_t Operation;
    CUDA_KERNEL_NODE_PARAMS Parameters;
    LaunchRequest Request;
    std::vector<std::vector<char>> Values = {};
    std::vector<void *> Arguments = {};
  };
  struct Instance {
    CUgraphExec Launched;
    CUgraph Original;
    uint64_t Context;
    std::list<Node> Nodes = {};
    /// Otherwise the original is not kept, and the nodes must not be used.
    bool HasTwins = false;
    bool HasUncountedNodes = false;
    bool IsUpdatedOnDevice = false;
  };
  /// The nodes that twins have taken in one launch.
  struct Turn {
    std::shared_ptr<const Instance> Of;
    std::vector<std::pair<const Node *, std::unique_ptr<Substitution>>> Taken =
        {};
  };
  Turn begin(CUgraphExec Launched, CUcontext Context, CUstream Stream,
             const Call &Open);
  void end(Turn Own, bool WasLaunched);

private:
  void addNode(CUgraphNode Handle, CUcontext Context, Instance &Into);
  bool isNeeded(CUgraph Original) const;

  Process &Owner;
  const Cupti &Tracing;
  const Driver &DriverApi;
  const TwinApi &Api;
  GraphNodes &Origins;
  TwinRunner &Runner;
  std::mutex Lock;
  std::map<CUgraphExec, std::shared_ptr<const Instance>> Instances;
  /// Those that the program believes to be destroyed.
  std::set<CUgraph> Spared;
};

} // namespace gpuinstr::cuda

#endif
