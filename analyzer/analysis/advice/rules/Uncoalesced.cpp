#include "analysis/advice/Excess.h"
#include "contract/Metrics.h"

namespace gpuinstr {

void findUncoalescedAccess(Adviser &Advice) {
  // A scattered sector costs more than CyclesPerSector, because it needs a
  // request of its own.
  constexpr double CyclesPerScatteredSector = 4;
  for (const KernelRow &Kernel : Advice.kernels())
    for (const auto &[Line, Made, Ideal, SavingNs] :
         findExcess(Advice, Kernel, metrics::inside::Sectors,
                    metrics::inside::IdealSectors, CyclesPerScatteredSector))
      Advice.add({Kernel.Of, evidence::Uncoalesced{{Made, Ideal}},
                  wholeNumber(Kernel.Ns), wholeNumber(SavingNs), Line});
}

} // namespace gpuinstr
