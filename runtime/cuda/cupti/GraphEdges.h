// Finds the edges of a graph as it is instantiated. The driver copies the
// graph, announces each edge of the copy, and then removes empty nodes and
// joins their edges. The copy's node ids are those in the activity records.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_GRAPHEDGES_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_GRAPHEDGES_H

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace gpuinstr::cuda {

/// Each function takes the slot of the calling thread. A node's id has its
/// graph's id in the upper half.
class GraphEdges {
public:
  /// The second node starts only after the first has finished.
  using Edge = std::pair<uint64_t, uint64_t>;

  void nodeCopied(uint32_t Thread, const void *OriginalGraph, uint64_t Node);
  void edgeChanged(uint32_t Thread, Edge Changed, bool Exists);
  /// The edges of the latest copy of Graph. Nested graphs are merged into it
  /// without a word about their inner edges, which an edge from node 0 then
  /// says.
  std::vector<Edge> instantiated(uint32_t Thread, const void *Graph);

private:
  struct Copy {
    const void *Original;
    std::set<Edge> Edges;
  };

  std::mutex Lock;
  /// By thread, and then by graph id, which grows with each new graph.
  std::map<uint32_t, std::map<uint32_t, Copy>> Copies;
};

} // namespace gpuinstr::cuda

#endif
