#include "analysis/advice/Adviser.h"
#include "contract/Metrics.h"

namespace gpuinstr {

void findIntegerDivisions(Adviser &Advice) {
  // The compiler's code for one with 32 bits is about this long.
  constexpr double InstructionsEach = 18;
  for (const KernelRow &Kernel : Advice.gpuKernels()) {
    const double Divisions = Kernel.counter(metrics::inside::Divisions);
    if (Divisions <= 0)
      continue;
    // In PTX, which probes count, a division is one instruction.
    const double Instructions =
        Kernel.Asked.Instructions +
        (Kernel.Counted.IsFromProbes ? (InstructionsEach - 1) * Divisions : 0);
    const double Share =
        std::min(InstructionsEach * Divisions / Instructions, 1.0);
    // A multiprocessor issues four instructions in a cycle.
    const double IssuingNs = Kernel.nsOfCycles(Instructions / 4);
    double SavingNs = 0;
    if (Kernel.Limit && Kernel.Limit->Is == Bound::Kind::Compute) {
      Load After = Kernel.Limit->Loads;
      After.Compute = std::max(After.Compute * (1 - Share),
                               Kernel.counter("address_fu_utilization") / 100);
      SavingNs = Kernel.savingWith(After);
    } else if (Kernel.Estimate && IssuingNs >= BusyShare * Kernel.Ns) {
      SavingNs = Kernel.savingBeside(std::min(IssuingNs, Kernel.Ns) * Share,
                                     {&Load::Dram, &Load::L1, &Load::Compute});
    }
    Advice.addOnKernel(Kernel, evidence::IntegerDivision{Divisions, Share},
                       SavingNs,
                       Kernel.heaviestLine(metrics::inside::Divisions));
  }
}

} // namespace gpuinstr
