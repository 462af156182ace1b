#include "analysis/advice/Excess.h"
#include "contract/Metrics.h"

namespace gpuinstr {

void findUncoalescedAccess(Adviser &Given) {
  // A scattered sector costs more than CyclesPerSector, because it needs a
  // request of its own.
  constexpr double CyclesPerScatteredSector = 4;
  for (const KernelRow &Kernel : Given.kernels())
    for (const auto &[Line, Made, Ideal, SavingNs] :
         findExcess(Given, Kernel, metrics::inside::Sectors,
                    metrics::inside::IdealSectors, CyclesPerScatteredSector))
      Given.add({Kernel.Of, evidence::Uncoalesced{{Made, Ideal}},
                 wholeNumber(Kernel.Ns), wholeNumber(SavingNs), Line});
}

} // namespace gpuinstr
