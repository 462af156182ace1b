#include "advice/Excess.h"
#include "contract/Metrics.h"

namespace gpuinstr {

void findUncoalescedAccess(Adviser &Given) {
  // Each is a request of its own.
  constexpr double CyclesPerScatteredSector = 4;
  for (const KernelRow &Kernel : Given.kernels())
    for (const auto &[Line, Made, Ideal, SavingNs] :
         findExcess(Given, Kernel, metrics::inside::Sectors,
                    metrics::inside::IdealSectors, CyclesPerScatteredSector))
      Given.say({Kernel.Of,
                 "uncoalesced access to global memory in " + nameOf(Kernel.Of),
                 "Each launch at " + Given.place(Kernel.Of) + " moves " +
                     countText(wholeNumber(Made)) + " sectors of 32 bytes" +
                     (Line ? " here" : "") + ", which is " +
                     numberText(Made / Ideal) +
                     " times what the data needs: neighbouring threads use "
                     "addresses that are far apart.",
                 "Let consecutive values of threadIdx.x use consecutive "
                 "addresses: swap the indices, split an array of "
                 "structures into arrays, or stage a tile in shared memory.",
                 wholeNumber(Kernel.Ns), wholeNumber(SavingNs), Line});
}

} // namespace gpuinstr
