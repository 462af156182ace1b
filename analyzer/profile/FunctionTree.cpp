#include "profile/FunctionTree.h"

#include "llvm/ADT/DenseMap.h"

#include <numeric>

namespace gpuinstr {
namespace {

using Node = FunctionTree::Node;

class TreeBuilder {
public:
  uint32_t addTopDown(const Row &Part) {
    const Origin &From = *Part.Of.From;
    uint32_t Last = 0;
    const Location *At = nullptr;
    const std::vector<const Location *> Callers = From.callers();
    for (const Location *Caller : llvm::reverse(Callers))
      Last = function(Last, *Caller, std::exchange(At, Caller));
    Last = function(Last, From.Where, At);
    if (const Location *Entry = From.entry())
      Last = function(Last, *Entry, &From.Where);
    return operation(Last, Part.Of, &From.Where);
  }

  uint32_t addBottomUp(const Row &Part) {
    const Origin &From = *Part.Of.From;
    uint32_t Last =
        function(operation(0, Part.Of, nullptr), From.Where, &From.Where);
    for (const Location *Caller : From.callers())
      Last = function(Last, *Caller, Caller);
    return Last;
  }

  /// A parent comes before its children.
  std::vector<Node> Nodes = {{0, 0, nullptr, nullptr, nullptr}};

private:
  uint32_t function(uint32_t Parent, const Location &In, const Location *At) {
    return child({Parent, 0, In.InFunction, nullptr, At}, In.InFunction);
  }

  uint32_t operation(uint32_t Parent, const Subject &Of, const Location *At) {
    const Subject *First =
        Operations.try_emplace({Of.Kind, Of.Name, Of.Label}, &Of).first->second;
    return child({Parent, 0, nullptr, First, At}, First);
  }

  uint32_t child(Node New, const void *What) {
    const auto [Known, IsNew] = Children.try_emplace(
        {New.Parent, What, New.At ? New.At->SameLine : nullptr}, Nodes.size());
    New.Depth = Nodes[New.Parent].Depth + 1;
    if (IsNew)
      Nodes.push_back(New);
    return Known->second;
  }

  llvm::DenseMap<std::tuple<uint32_t, const void *, const Location *>, uint32_t>
      Children;
  std::map<
      std::tuple<std::optional<unsigned>, llvm::StringRef, const std::string *>,
      const Subject *>
      Operations;
};

/// Returns each node's position when every node is followed by its subtrees,
/// most time first.
std::vector<uint32_t> positionsOf(const std::vector<Node> &Nodes) {
  std::vector<uint32_t> Sizes(Nodes.size(), 1);
  for (size_t I = Nodes.size() - 1; I > 0; --I)
    Sizes[Nodes[I].Parent] += Sizes[I];
  std::vector<uint32_t> Sorted(Nodes.size() - 1);
  std::iota(Sorted.begin(), Sorted.end(), 1);
  llvm::stable_sort(Sorted, [&](uint32_t A, uint32_t B) {
    return std::pair(Nodes[A].Parent, Nodes[B].Inclusive.order()) <
           std::pair(Nodes[B].Parent, Nodes[A].Inclusive.order());
  });
  std::vector<uint32_t> Positions(Nodes.size());
  std::vector<uint32_t> Used(Nodes.size(), 1);
  for (const uint32_t Own : Sorted) {
    const uint32_t Parent = Nodes[Own].Parent;
    Positions[Own] = Positions[Parent] + Used[Parent];
    Used[Parent] += Sizes[Own];
  }
  return Positions;
}

} // namespace

FunctionTree buildTree(const Profile &Run, TreeOrder Order) {
  TreeBuilder Builder;
  std::vector<Node> &Nodes = Builder.Nodes;
  FunctionTree Tree;
  for (const Row &Part : Run.Rows) {
    const uint32_t Leaf = Part.Of.Kind == GPUINSTR_KIND_RANGE ? 0
                          : Order == TreeOrder::TopDown
                              ? Builder.addTopDown(Part)
                              : Builder.addBottomUp(Part);
    Tree.Leaves.push_back(Leaf);
    if (Leaf)
      Nodes[Leaf].Inclusive.add(Part.Sum);
  }
  for (size_t I = Nodes.size() - 1; I > 0; --I)
    Nodes[Nodes[I].Parent].Inclusive.add(Nodes[I].Inclusive);
  const std::vector<uint32_t> Positions = positionsOf(Nodes);
  Tree.Nodes.resize(Nodes.size());
  for (const auto &[Own, Position] : llvm::zip(Nodes, Positions)) {
    Tree.Nodes[Position] = Own;
    Tree.Nodes[Position].Parent = Positions[Own.Parent];
  }
  for (uint32_t &Leaf : Tree.Leaves)
    Leaf = Positions[Leaf];
  return Tree;
}

} // namespace gpuinstr
