#include "opencl/Flow.h"

#include "opencl/Syntax.h"

#include "llvm/ADT/SetVector.h"

namespace gpuinstr::opencl {
namespace {

using llvm::isa;

/// It looks into the functions that the unit defines.
bool hasBarrier(const clang::Stmt *Root) {
  llvm::SetVector<const clang::Stmt *> Bodies;
  Bodies.insert(Root);
  for (size_t Done = 0; Done < Bodies.size(); ++Done)
    if (anyNode(Bodies[Done], [&](const clang::Stmt &Node) {
          const auto *Call = llvm::dyn_cast<clang::CallExpr>(&Node);
          const auto *Callee = Call ? Call->getDirectCallee() : nullptr;
          if (Callee)
            Bodies.insert(Callee->getBody());
          return Callee && isBarrier(Callee->getName());
        }))
      return true;
  return false;
}

} // namespace

bool altersFlow(const clang::Stmt &Root) {
  struct Open {
    const clang::Stmt *Node;
    bool IsInLoop;
    bool IsInSwitch;
  };
  for (llvm::SmallVector<Open> Ahead = {{&Root, false, false}};
       !Ahead.empty();) {
    const auto [Node, IsInLoop, IsInSwitch] = Ahead.pop_back_val();
    if (isa<clang::ReturnStmt, clang::GotoStmt, clang::LabelStmt>(Node) ||
        (isa<clang::ContinueStmt>(Node) && !IsInLoop) ||
        (isa<clang::BreakStmt>(Node) && !IsInLoop && !IsInSwitch) ||
        (isa<clang::SwitchCase>(Node) && !IsInSwitch))
      return true;
    const bool IsLoop =
        isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(Node);
    for (const clang::Stmt *Child : Node->children())
      if (Child)
        Ahead.push_back({Child, IsInLoop || IsLoop,
                         IsInSwitch || isa<clang::SwitchStmt>(Node)});
  }
  return false;
}

bool isBarrier(llvm::StringRef Function) {
  return Function == "barrier" || Function == "work_group_barrier";
}

BarrierFlow::BarrierFlow(const clang::Stmt &Body) {
  llvm::SmallVector<const clang::Stmt *> Steps = {&Body};
  if (const auto *Block = llvm::dyn_cast<clang::CompoundStmt>(&Body))
    Steps.assign(Block->body_begin(), Block->body_end());
  for (const clang::Stmt *Next : llvm::reverse(Steps)) {
    const bool Leaves = altersFlow(*Next);
    if (!HasBarrier) {
      LeavesLate |= Leaves;
      ReturnsLate |= anyNode(Next, [](const clang::Stmt &Node) {
        return isa<clang::ReturnStmt, clang::GotoStmt>(Node);
      });
      HasBarrier = hasBarrier(Next);
    }
    LeavesEarly |= HasBarrier && Leaves;
  }
}

} // namespace gpuinstr::opencl
