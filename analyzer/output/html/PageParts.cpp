#include "output/html/PageParts.h"

namespace gpuinstr {

using llvm::json::Array;

PageParts::PageParts(const Profile &Run)
    : Tree(buildTree(Run, TreeOrder::TopDown)), Run(Run) {
  for (const Grouping By : Groupings) {
    std::map<GroupKey, size_t> &Own = Indices[By];
    for (const auto &[Index, Group] :
         llvm::enumerate(Tables[By] = groupRows(Run, By)))
      Own[groupOf(Group.Of, By)] = Index;
  }
  for (const auto &[Part, Leaf] : llvm::zip(Run.Rows, Tree.Leaves))
    Leaves[Part.Of.From] = Leaf;
  for (const auto &[Index, On] : llvm::enumerate(Run.Devices))
    Devices[&On] = Index;
}

std::optional<size_t> PageParts::rowOf(const Subject &Of, Grouping By) const {
  const std::map<GroupKey, size_t> &Own = Indices.at(By);
  const auto Known =
      Of.From || By == Grouping::Range ? Own.find(groupOf(Of, By)) : Own.end();
  return Known == Own.end() ? std::nullopt : std::optional(Known->second);
}

Array PageParts::keysOf(const Subject &Of) const {
  Array Keys;
  for (const Grouping By : Groupings)
    Keys.push_back(rowOf(Of, By));
  Keys.push_back(Leaves.lookup(Of.From));
  Keys.push_back(Of.Rank);
  Keys.push_back(Of.OnDevice ? Count(Devices.lookup(Of.OnDevice)) : Count());
  return Keys;
}

Array PageParts::describe() const {
  constexpr size_t LeafKey = Groupings.size();
  Array Parts;
  for (const auto &[Part, Leaf] : llvm::zip(Run.Rows, Tree.Leaves)) {
    const Totals &Sum = Part.Sum;
    Array Keys = keysOf(Part.Of);
    // A graph's launch, or a library call, can lead to several leaves.
    Keys[LeafKey] = Leaf;
    Parts.push_back(Array{std::move(Keys), Sum.Calls, Sum.Failed,
                          Sum.deviceCalls(), Sum.DeviceNs, Sum.HostNs,
                          Sum.Bytes, Sum.TimedBytes, Sum.TimedBytesNs});
  }
  return Parts;
}

} // namespace gpuinstr
