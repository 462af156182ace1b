#include "analysis/advice/Adviser.h"
#include "contract/Metrics.h"

namespace gpuinstr {

void findDivergence(Adviser &Advice) {
  namespace inside = metrics::inside;
  constexpr double WarpSize = 32;
  for (const KernelRow &Kernel : Advice.kernels()) {
    const Counters &Counted = Kernel.Sum.Counted;
    const double Instructions = Counted.mean(inside::Instructions).value_or(0);
    const double Branches = Counted.mean(inside::DivergentBranches).value_or(0);
    if (Instructions <= 0 || Branches <= 0 || !Kernel.Launch.Block ||
        volume(*Kernel.Launch.Block) < WarpSize)
      continue;
    const double Active = Counted.mean(inside::ThreadInstructions).value_or(0) /
                          Instructions / WarpSize;
    const double SavingNs = Kernel.savingOfCycles(Instructions * (1 - Active) *
                                                  CyclesPerInstruction);
    if (Active < 0.6 && Advice.isWorthReporting(SavingNs, Kernel))
      Advice.add({Kernel.Of, evidence::Divergence{Branches, Active},
                  wholeNumber(Kernel.Ns), wholeNumber(SavingNs),
                  heaviestLine(Counted, inside::DivergentBranches)});
  }
}

} // namespace gpuinstr
