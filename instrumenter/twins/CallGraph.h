// Which of a module's functions call which.
#ifndef GPUINSTR_INSTRUMENTER_TWINS_CALLGRAPH_H
#define GPUINSTR_INSTRUMENTER_TWINS_CALLGRAPH_H

#include "ptx/Module.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <set>

namespace gpuinstr::twins {

class CallGraph {
public:
  using Functions = std::vector<const ptx::Function *>;

  explicit CallGraph(const ptx::Module &Code);

  /// The functions of this module that a call of From may enter.
  Functions reachedFrom(const ptx::Function &From) const {
    return reached(From, [](const ptx::Function &) { return true; });
  }
  /// Those of them that get a counting copy.
  Functions followedFrom(const ptx::Function &From) const;
  /// Whether it calls through a pointer, or into another file.
  bool callsUnknown(const ptx::Function &Own) const {
    return CallersOfUnknown.count(&Own);
  }

private:
  Functions
  reached(const ptx::Function &From,
          llvm::function_ref<bool(const ptx::Function &)> Enters) const;

  std::map<const ptx::Function *, Functions> Callees;
  std::set<const ptx::Function *> CallersOfUnknown;
};

/// The device's own library is no part of the user's figures.
bool isBuiltIn(llvm::StringRef Callee);

/// Whether the function declares a variable in this space, such as .shared.
bool declares(const ptx::Function &Own, llvm::StringRef Space);

} // namespace gpuinstr::twins

#endif
