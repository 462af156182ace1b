#include "analysis/advice/Excess.h"
#include "contract/Metrics.h"

namespace gpuinstr {

void findBankConflicts(Adviser &Advice) {
  for (const KernelRow &Kernel : Advice.kernels())
    for (const auto &[Line, Made, Ideal, SavingNs] :
         findExcess(Advice, Kernel, metrics::inside::Wavefronts,
                    metrics::inside::IdealWavefronts, CyclesPerWavefront))
      Advice.add({Kernel.Of, evidence::BankConflicts{{Made, Ideal}},
                  wholeNumber(Kernel.Ns), wholeNumber(SavingNs), Line});
}

} // namespace gpuinstr
