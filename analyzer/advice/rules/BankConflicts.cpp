#include "advice/Excess.h"
#include "contract/Metrics.h"

namespace gpuinstr {

void findBankConflicts(Adviser &Given) {
  for (const KernelRow &Kernel : Given.kernels())
    for (const auto &[Line, Made, Ideal, SavingNs] :
         findExcess(Given, Kernel, metrics::inside::Wavefronts,
                    metrics::inside::IdealWavefronts, CyclesPerWavefront))
      Given.say({Kernel.Of,
                 "bank conflicts in shared memory in " + nameOf(Kernel.Of),
                 "Each launch at " + Given.place(Kernel.Of) + " takes " +
                     countText(wholeNumber(Made)) + " rounds" +
                     (Line ? " here" : "") + ", which is " +
                     numberText(Made / Ideal) +
                     " times the fewest possible: a warp's threads use "
                     "different words of the same bank, and take turns.",
                 "There are 32 banks of 4 bytes. Make the stride between "
                 "neighbouring threads odd: give each row of the "
                 "array one more element, as in [32][33].",
                 wholeNumber(Kernel.Ns), wholeNumber(SavingNs), Line});
}

} // namespace gpuinstr
