#include "analysis/advice/Excess.h"
#include "contract/Metrics.h"

namespace gpuinstr {

void findBankConflicts(Adviser &Advice) {
  for (const KernelRow &Kernel : Advice.gpuKernels()) {
    const Excess Found = findExcess(
        Kernel, metrics::inside::Wavefronts, metrics::inside::IdealWavefronts,
        {Kernel.Asked.Rounds, Kernel.Asked.IdealRounds});
    Demand Less = Kernel.Asked;
    Less.Rounds -= Found.Spare;
    Advice.addOnKernel(
        Kernel, evidence::BankConflicts{Found.Worst, Kernel.Counted.banks()},
        Kernel.savingWith(Less), Found.Line, Found.OtherLines);
  }
}

} // namespace gpuinstr
