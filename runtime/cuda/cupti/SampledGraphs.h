// Which launches of graphs must be traced, although they are not samples.
//
// After tracing is switched off, a graph's kernels go on writing their end
// times into the records of its last traced launch. So a sampled launch must be
// followed by a traced one, whose records are thrown away.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_SAMPLEDGRAPHS_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_SAMPLEDGRAPHS_H

#include <mutex>
#include <unordered_set>

namespace gpuinstr::cuda {

class SampledGraphs {
public:
  /// Call before each launch of the instantiated graph.
  bool needsTrace(const void *Graph, bool IsSample) {
    const std::lock_guard Guard(Lock);
    if (IsSample)
      LastSampled.insert(Graph);
    return IsSample || LastSampled.erase(Graph);
  }

  void forget(const void *Graph) {
    const std::lock_guard Guard(Lock);
    LastSampled.erase(Graph);
  }

private:
  std::mutex Lock;
  /// The graphs whose latest launch was a sample.
  std::unordered_set<const void *> LastSampled;
};

} // namespace gpuinstr::cuda

#endif
