#include "twins/ProbeQueue.h"

#include "twins/AccessProbes.h"
#include "twins/Alignments.h"
#include "twins/Products.h"

namespace gpuinstr::twins {

ProbeQueue::ProbeQueue(llvm::ArrayRef<Accesses> All,
                       const ptx::Registers &Declared, WarpCode &Code)
    : Declared(Declared), Code(Code) {
  for (const Accesses &Made : All)
    Held += Made.size();
  declareHeldAccesses(Held, Code);
}

void ProbeQueue::add(const Access &Own, llvm::StringRef Guard, uint32_t Warps) {
  FigureTable &Figures = Code.Figures;
  if (Own.In == Access::Space::Generic && !Declared.contains(Own.At.Base))
    return Figures.add(Figure::UnfollowedAccesses, Warps);
  // Moving all lanes by whole sectors, or by whole banks, changes no count.
  const unsigned Period =
      Own.In == Access::Space::Shared ? std::max(Own.Bytes, 4U) : 32;
  std::vector<FigureTable::Addition> Unshared;
  std::vector<FigureTable::Addition> &Known =
      Guard.empty()
          ? Probed[Own.At.Base][{Own.Is, Own.In, Own.Bytes, Own.MatrixRows,
                                 static_cast<uint64_t>(Own.At.Offset) % Period}]
          : Unshared;
  for (const auto &[Which, Counter, Factor] : Known)
    Figures.add(Which, Counter, Factor);
  if (!Known.empty())
    return;
  Figures.takeRecent();
  holdAccess(Own, Guard, --Held, Declared, Code);
  probeAccess(Own, !Guard.empty(), Held, Warps, Queued);
  Known = Figures.takeRecent();
}

void ProbeQueue::pass(const ptx::Statement &Own) {
  // A name may stand for another register outside its scope.
  if (endsStretch(Own) || Own.Is == ptx::Statement::Kind::CloseScope)
    Probed.clear();
  for (const llvm::StringRef Result : resultsOf(Own))
    Probed.erase(Result.split('|').first);
}

} // namespace gpuinstr::twins
