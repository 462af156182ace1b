#include "cuda/cupti/GraphEdges.h"

#include <algorithm>

namespace gpuinstr::cuda {

void GraphEdges::nodeCopied(uint32_t Thread, const void *OriginalGraph,
                            uint64_t Node) {
  // A program may clone graphs for ever without instantiating one.
  constexpr size_t MostCopies = 4096;
  const std::lock_guard Guard(Lock);
  std::map<uint32_t, Copy> &Own = Copies[Thread];
  Own.try_emplace(Node >> 32, Copy{OriginalGraph, {}});
  if (Own.size() > MostCopies)
    Own.erase(Own.begin());
}

void GraphEdges::edgeChanged(uint32_t Thread, Edge Changed, bool Exists) {
  const std::lock_guard Guard(Lock);
  std::map<uint32_t, Copy> &Own = Copies[Thread];
  const auto Graph = Own.find(Changed.second >> 32);
  if (Graph == Own.end())
    return;
  if (Exists)
    Graph->second.Edges.insert(Changed);
  else
    Graph->second.Edges.erase(Changed);
}

std::vector<GraphEdges::Edge> GraphEdges::instantiated(uint32_t Thread,
                                                       const void *Graph) {
  const std::lock_guard Guard(Lock);
  const std::map<uint32_t, Copy> Own = std::move(Copies[Thread]);
  Copies.erase(Thread);
  const auto Made =
      std::find_if(Own.rbegin(), Own.rend(), [&](const auto &Entry) {
        return Entry.second.Original == Graph;
      });
  if (Made == Own.rend())
    return {};
  std::vector<Edge> Edges(Made->second.Edges.begin(), Made->second.Edges.end());
  if (Made != Own.rbegin())
    Edges.emplace_back(0, uint64_t{Made->first} << 32);
  return Edges;
}

} // namespace gpuinstr::cuda
