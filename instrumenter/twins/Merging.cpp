#include "twins/Merging.h"

#include "twins/Alignments.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

namespace gpuinstr::twins {
namespace {

using llvm::StringRef;
using ptx::Statement;

/// Loads, or stores, from one value of a base that ptxas may reorder freely.
using Neighbours = std::vector<Accesses *>;

void mergeInto(unsigned Width, Alignment Base, Neighbours &All) {
  if (Base.Modulus < Width)
    return;
  // By the offset at which the wide access would start.
  std::map<uint64_t, Neighbours> Windows;
  for (Accesses *Own : All)
    if (!Own->empty() && Own->front().Bytes < Width) {
      const auto Offset = static_cast<uint64_t>(Own->front().At.Offset);
      Windows[Offset - (Offset + Base.Remainder) % Width].push_back(Own);
    }
  for (const auto &[Start, Members] : Windows) {
    uint32_t Covered = 0;
    for (const Accesses *Own : Members)
      Covered |= ((1U << Own->front().Bytes) - 1)
                 << (Own->front().At.Offset - Start);
    // A load may fetch a word that is not needed, but a store may not.
    Access &First = Members.front()->front();
    if (const unsigned Bytes = llvm::popcount(Covered);
        First.Is == Access::Kind::Load ? Bytes <= Width / 2 : Bytes < Width)
      continue;
    First.At.Offset = static_cast<int64_t>(Start);
    First.Bytes = Width;
    for (Accesses *Other : llvm::drop_begin(Members))
      Other->clear();
  }
}

bool isMergeable(const Statement &Own, const Accesses &Made) {
  return llvm::is_contained({"ld", "st"}, Own.operation()) &&
         Made.size() == 1 && Made[0].In == Access::Space::Shared &&
         Made[0].Bytes >= 4 && Own.Guard.empty() && !Own.has("volatile");
}

/// No access to shared memory is moved across these.
bool isFence(const Statement &Own, const Accesses &Made) {
  return Own.Is == Statement::Kind::Label ||
         llvm::is_contained({"bra", "brx", "call", "bar", "barrier", "membar",
                             "fence", "mbarrier"},
                            Own.operation()) ||
         llvm::any_of(Made, [](const Access &Next) {
           return Next.In == Access::Space::Shared ||
                  Next.In == Access::Space::Generic;
         });
}

} // namespace

std::vector<Accesses> mergedAccessesOf(const ptx::Function &Own,
                                       const ptx::Registers &Declared) {
  std::vector<Accesses> All;
  llvm::transform(Own.Body, std::back_inserter(All), accessesOf);
  const Alignments Known(Own, Declared);
  std::map<StringRef, Neighbours> ByBase;
  const auto Close = [&](StringRef Base) {
    if (auto Closed = ByBase.extract(Base))
      for (const unsigned Width : {16, 8})
        mergeInto(Width, Known.of(Base), Closed.mapped());
  };
  const auto CloseAll = [&] {
    while (!ByBase.empty())
      Close(ByBase.begin()->first);
  };
  Access::Kind Open = Access::Kind::Load;
  for (auto [Next, Made] : llvm::zip(Own.Body, All)) {
    const bool Merges = isMergeable(Next, Made);
    if (Merges ? std::exchange(Open, Made[0].Is) != Made[0].Is
               : isFence(Next, Made))
      CloseAll();
    if (Merges)
      ByBase[Made[0].At.Base].push_back(&Made);
    for (const StringRef Result : resultsOf(Next))
      Close(Result);
  }
  CloseAll();
  return All;
}

} // namespace gpuinstr::twins
