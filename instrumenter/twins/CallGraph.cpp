#include "twins/CallGraph.h"

#include "ptx/Operands.h"

#include "llvm/ADT/SetVector.h"

namespace gpuinstr::twins {

using ptx::Function;

bool declares(const Function &Own, llvm::StringRef Space) {
  return llvm::any_of(Own.Body, [&](const ptx::Statement &Next) {
    return Next.Text.starts_with(Space);
  });
}

bool isBuiltIn(llvm::StringRef Callee) {
  return llvm::is_contained({"vprintf", "__assertfail", "malloc", "free"},
                            Callee);
}

CallGraph::CallGraph(const ptx::Module &Code) {
  llvm::StringMap<const Function *> ByName;
  for (const Function &Own : Code.Functions)
    if (!Own.IsKernel)
      ByName[Own.Name] = &Own;
  for (const Function &Own : Code.Functions) {
    Functions &List = Callees[&Own];
    for (const ptx::Statement &Next : Own.Body)
      if (Next.operation() == "call") {
        if (const Function *Callee = ByName.lookup(ptx::calleeOf(Next)))
          List.push_back(Callee);
        else if (!isBuiltIn(ptx::calleeOf(Next)))
          CallersOfUnknown.insert(&Own);
      }
  }
}

CallGraph::Functions
CallGraph::reached(const Function &From,
                   llvm::function_ref<bool(const Function &)> Enters) const {
  llvm::SetVector<const Function *, Functions> Found;
  const auto AddCalleesOf = [&](const Function *Caller) {
    for (const Function *Callee : Callees.at(Caller))
      if (!Found.contains(Callee) && Enters(*Callee))
        Found.insert(Callee);
  };
  AddCalleesOf(&From);
  for (size_t Done = 0; Done != Found.size();)
    AddCalleesOf(Found[Done++]);
  return Found.takeVector();
}

// A copy would have variables of its own, and a recursive one might overflow a
// stack that the original fits in.
CallGraph::Functions CallGraph::followedFrom(const Function &From) const {
  return reached(From, [&](const Function &Own) {
    return !declares(Own, ".shared") && !declares(Own, ".global") &&
           !declares(Own, ".const") &&
           !llvm::is_contained(reachedFrom(Own), &Own);
  });
}

} // namespace gpuinstr::twins
