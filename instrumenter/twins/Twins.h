// Writes a counting twin of each kernel in a PTX module.
#ifndef GPUINSTR_INSTRUMENTER_TWINS_TWINS_H
#define GPUINSTR_INSTRUMENTER_TWINS_TWINS_H

#include "ptx/Module.h"

#include "llvm/ADT/StringMap.h"

namespace gpuinstr::twins {

struct Circumstances {
  /// The module is compiled with -rdc.
  bool IsRelocatable = false;
  /// What ptxas gave each original kernel.
  llvm::StringMap<unsigned> Registers = {};
  /// Kernels that are to have no twin, with the reasons.
  llvm::StringMap<std::string> Refusals = {};
};

struct Additions {
  struct OfKernel {
    llvm::StringRef Name;
    /// Empty if it has a twin.
    std::string Refusal;
    /// Its part of Text.
    size_t Start;
    size_t End;
  };

  std::string Declarations;
  std::string Text;
  std::vector<OfKernel> Kernels;

  /// Source is Code's, whose lines stay as they are and keep their numbers.
  std::string joinedWith(const ptx::Module &Code, llvm::StringRef Source) const;
};

Additions writeTwins(const ptx::Module &Code, const Circumstances &Given);

} // namespace gpuinstr::twins

#endif
