// Folded stacks, for flame-graph tools: a call path and its device time in
// nanoseconds, on each line.
#include "export/Exports.h"
#include "model/CallTree.h"
#include "views/Labels.h"
#include "views/Text.h"

namespace gpuinstr {

void writeFolded(Profile &Run, llvm::raw_ostream &Out) {
  const Labels Words(Run);
  const CallTree Tree = deviceTimeTree(Run);
  const auto FrameOf = [&](const CallTree::Node &Next) {
    std::string Text = printable(Words.node(Next));
    if (Next.At.Line)
      Text += " (" + printable(Words.place(Next.At)) + ")";
    std::replace(Text.begin(), Text.end(), ';', ',');
    return Text;
  };
  for (const CallTree::Node &Leaf : Tree.nodes()) {
    if (Leaf.Rows.empty())
      continue;
    std::string Stack = FrameOf(Leaf);
    for (size_t At = Leaf.Parent; At; At = Tree.nodes()[At].Parent)
      Stack = FrameOf(Tree.nodes()[At]) + ";" + Stack;
    uint64_t Ns = 0;
    for (const Row *Next : Leaf.Rows)
      Ns += *Next->Sum.Device.Sum;
    Out << Stack << ' ' << Ns << '\n';
  }
}

} // namespace gpuinstr
