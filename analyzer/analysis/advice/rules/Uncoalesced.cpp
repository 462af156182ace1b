#include "analysis/advice/Excess.h"
#include "contract/Metrics.h"

namespace gpuinstr {

void findUncoalescedAccess(Adviser &Advice) {
  for (const KernelRow &Kernel : Advice.gpuKernels()) {
    const Excess Found = findExcess(
        Kernel, metrics::inside::Sectors, metrics::inside::IdealSectors,
        {Kernel.Asked.Sectors, Kernel.Asked.IdealSectors});
    Demand Less = Kernel.Asked;
    Less.Sectors -= Found.Spare;
    double SavingNs = Kernel.savingWith(Less);
    if (!Advice.isWorthReporting(Kernel, SavingNs))
      continue;
    // A thread for each row of a matrix scatters most of the accesses, and
    // makes the grid small too.
    const bool IsMostlyScattered =
        Kernel.Asked.Sectors >= 4 * Kernel.Asked.IdealSectors;
    evidence::Uncoalesced Facts{Found.Worst, Kernel.Counted.sectorBytes()};
    if (const auto Small = IsMostlyScattered
                               ? Advice.withdraw(Kernel, evidence::SmallGrid{})
                               : std::nullopt) {
      Facts.Grid = std::get<evidence::SmallGrid>(Small->Facts);
      SavingNs = std::max<double>(SavingNs, Small->EstimateNs.value_or(0));
    }
    Advice.addOnKernel(Kernel, Facts, SavingNs, Found.Line, Found.OtherLines);
  }
}

} // namespace gpuinstr
