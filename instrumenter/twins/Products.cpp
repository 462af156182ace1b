#include "twins/Products.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

namespace gpuinstr::twins {

using ptx::Statement;

bool endsStretch(const Statement &Own) {
  return Own.Is == Statement::Kind::Label ||
         llvm::is_contained({"bra", "brx", "ret", "exit"}, Own.operation());
}

std::vector<bool> findPendingProducts(const ptx::Function &Own) {
  std::vector<bool> ArePending(Own.Body.size());
  // By register, the multiplication that its value comes from.
  llvm::StringMap<size_t> Products;
  for (const auto &[Index, Next] : llvm::enumerate(Own.Body)) {
    if (endsStretch(Next))
      Products.clear();
    if (Next.Operands.empty() || Next.Parts.empty())
      continue;
    size_t First = Index;
    for (const llvm::StringRef Operand : llvm::drop_begin(Next.Operands))
      if (const auto Known = Products.find(Operand); Known != Products.end())
        First = std::min(First, Known->second);
    const bool IsReal = Next.Parts.back().starts_with("f") ||
                        Next.Parts.back().starts_with("bf");
    if (IsReal && llvm::is_contained({"add", "sub"}, Next.operation()))
      std::fill(ArePending.begin() + static_cast<ptrdiff_t>(First) + 1,
                ArePending.begin() + static_cast<ptrdiff_t>(Index) + 1, true);
    if (IsReal && Next.operation() == "mul")
      Products[Next.Operands[0]] = Index;
    else if (First < Index &&
             llvm::is_contained({"mov", "neg", "abs"}, Next.operation()))
      Products[Next.Operands[0]] = First;
  }
  return ArePending;
}

} // namespace gpuinstr::twins
