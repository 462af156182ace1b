// Folded stacks, for flame-graph tools: a call path and its device time in
// nanoseconds, on each line.
#include "output/Labels.h"
#include "output/Text.h"
#include "output/export/Exports.h"
#include "profile/CallTree.h"

namespace gpuinstr {

void writeFolded(const ExportInput &Input, llvm::raw_ostream &Out) {
  const Profile &Run = Input.Run;
  const Labels Words(Run);
  const CallTree Tree = deviceTimeTree(Run);
  const auto FrameOf = [&](const CallTree::Node &TreeNode) {
    std::string Text = printable(Words.node(TreeNode));
    if (TreeNode.At.Line)
      Text += " (" + printable(Words.place(TreeNode.At)) + ")";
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
    for (const Row *ReportRow : Leaf.Rows)
      Ns += *ReportRow->Sum.DeviceNs;
    Out << Stack << ' ' << Ns << '\n';
  }
}

} // namespace gpuinstr
