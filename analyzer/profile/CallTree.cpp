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

void CallTree::add(const Row &Next) {
  const auto &[Where, Path] = std::tie(Next.Of.From->Where, Next.Of.From->Path);
  size_t At = 0;
  for (const Location &Caller : Path) {
    const bool MadeTheCall = &Caller == &Path.back() &&
                             Caller.Source == Where.Source &&
                             Caller.Line == Where.Line;
    At = child(At, Caller, MadeTheCall ? 0 : Caller.Line, nullptr);
  }
  At = child(At, Where, Where.Line, &Next.Of);
  Nodes[At].Rows.push_back(&Next);
}

std::vector<double>
CallTree::inclusive(llvm::function_ref<double(const Row &)> Figure) const {
  std::vector<double> Sums(Nodes.size());
  for (size_t I = Nodes.size() - 1; I > 0; --I) {
    for (const Row *Next : Nodes[I].Rows)
      Sums[I] += Figure(*Next);
    Sums[Nodes[I].Parent] += Sums[I];
  }
  return Sums;
}

CallTree deviceTimeTree(const Profile &Run) {
  CallTree Tree;
  for (const Row &Next : Run.Rows)
    if (Next.Sum.DeviceNs.value_or(0))
      Tree.add(Next);
  return Tree;
}

} // namespace gpuinstr
