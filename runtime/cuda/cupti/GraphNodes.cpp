#include "cuda/cupti/GraphNodes.h"

#include <algorithm>

namespace gpuinstr::cuda {

void GraphNodes::add(uint64_t Node, Origin From) {
  const std::lock_guard Guard(Lock);
  Origins[Node] = From;
}

GraphNodes::Origin GraphNodes::clone(uint64_t Original, uint64_t Node) {
  const std::lock_guard Guard(Lock);
  const auto Known = Origins.find(Original);
  const Origin From = Known == Origins.end() ? Origin{} : Known->second;
  if (From.Operation)
    Origins[Node] = From;
  return From;
}

void GraphNodes::retire(uint64_t Node) {
  constexpr size_t MostRetired = 1 << 17;
  const std::lock_guard Guard(Lock);
  Retired.push_back(Node);
  if (Retired.size() > MostRetired) {
    Origins.erase(Retired.front());
    Retired.pop_front();
  }
}

void GraphNodes::instantiated(const std::vector<Copy> &Copies,
                              uint32_t Instantiation) {
  constexpr size_t MostGraphs = 4096;
  // The outermost graph is made first.
  uint32_t Outermost = UINT32_MAX;
  for (const Copy &Next : Copies)
    Outermost = std::min(Outermost, Next.Graph);
  NestedNodes Nested{Instantiation, {}};
  for (const auto &[Graph, From] : Copies) {
    if (Graph == Outermost)
      continue;
    // Without a name, a memset cannot be told from a copy of unknown direction.
    uint32_t &Operation =
        Nested.OperationsByName.try_emplace(From.Name, From.Operation)
            .first->second;
    if (Operation != From.Operation || !From.Name || !From.Operation)
      Operation = Instantiation;
  }
  if (Nested.OperationsByName.empty())
    return;
  const std::lock_guard Guard(Lock);
  if (NestedByGraph.size() == MostGraphs)
    NestedByGraph.erase(NestedByGraph.begin());
  NestedByGraph[Outermost] = std::move(Nested);
}

uint32_t GraphNodes::operationOf(uint64_t Node) {
  const std::lock_guard Guard(Lock);
  const auto Known = Origins.find(Node);
  return Known == Origins.end() ? 0 : Known->second.Operation;
}

uint32_t GraphNodes::operationOfNested(uint32_t Graph, uint32_t Name) {
  const std::lock_guard Guard(Lock);
  const auto Nested = NestedByGraph.find(Graph);
  if (Nested == NestedByGraph.end())
    return 0;
  const auto &[Instantiation, ByName] = Nested->second;
  const auto Known = ByName.find(Name);
  return Known == ByName.end() ? Instantiation : Known->second;
}

} // namespace gpuinstr::cuda
