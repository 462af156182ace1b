#include "profile/CallTree.h"

namespace gpuinstr {

size_t CallTree::child(size_t Parent, const Location &At, unsigned Line,
                       const Subject *Of) {
  std::vector<llvm::StringRef> Words = {
      At.Source, At.Function, At.Line ? llvm::StringRef() : At.Module};
  if (Of)
    Words.insert(Words.end(), {Of->Api, Of->Name});
  const auto [Known, IsNew] =
      Children.try_emplace({Parent, Line, Words}, Nodes.size());
  if (IsNew) {
    Nodes.push_back({Parent, At, {}});
    Nodes.back().At.Line = Line;
  }
  return Known->second;
}

void CallTree::add(const Row &ReportRow) {
  const auto &[Where, Path] =
      std::tie(ReportRow.Of.From->Where, ReportRow.Of.From->Path);
  size_t At = 0;
  for (size_t Depth = 0; Depth < Path.size(); ++Depth) {
    const Location &Caller = Path[Depth];
    const bool MadeTheCall = Depth + 1 == Path.size() &&
                             Caller.Source == Where.Source &&
                             Caller.Line == Where.Line;
    At = child(At, Caller, MadeTheCall ? 0 : Caller.Line, nullptr);
  }
  At = child(At, Where, Where.Line, &ReportRow.Of);
  Nodes[At].Rows.push_back(&ReportRow);
}

std::vector<double>
CallTree::inclusive(llvm::function_ref<double(const Row &)> Figure) const {
  std::vector<double> Sums(Nodes.size());
  for (size_t I = Nodes.size() - 1; I > 0; --I) {
    for (const Row *ReportRow : Nodes[I].Rows)
      Sums[I] += Figure(*ReportRow);
    Sums[Nodes[I].Parent] += Sums[I];
  }
  return Sums;
}

CallTree deviceTimeTree(const Profile &Run) {
  CallTree Tree;
  for (const Row &ReportRow : Run.Rows)
    if (ReportRow.Sum.DeviceNs.value_or(0))
      Tree.add(ReportRow);
  return Tree;
}

} // namespace gpuinstr
