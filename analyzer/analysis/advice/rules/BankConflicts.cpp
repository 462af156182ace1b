#include "analysis/advice/Excess.h"
#include "contract/Metrics.h"

namespace gpuinstr {

void findBankConflicts(Adviser &Given) {
  for (const KernelRow &Kernel : Given.kernels())
    for (const auto &[Line, Made, Ideal, SavingNs] :
         findExcess(Given, Kernel, metrics::inside::Wavefronts,
                    metrics::inside::IdealWavefronts, CyclesPerWavefront))
      Given.add({Kernel.Of, evidence::BankConflicts{{Made, Ideal}},
                 wholeNumber(Kernel.Ns), wholeNumber(SavingNs), Line});
}

} // namespace gpuinstr
