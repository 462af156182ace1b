#include "advice/Adviser.h"
#include "contract/Metrics.h"
#include "model/Kernels.h"

namespace gpuinstr {

void findDivergence(Adviser &Given) {
  namespace inside = metrics::inside;
  constexpr double WarpSize = 32;
  for (const KernelRow &Kernel : Given.kernels()) {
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
    if (Active < 0.6 && Given.matters(SavingNs, Kernel))
      Given.say({Kernel.Of, "divergent branches in " + nameOf(Kernel.Of),
                 "In each launch at " + Given.place(Kernel.Of) +
                     " a warp's threads part " +
                     countText(wholeNumber(Branches)) +
                     " times, and it then runs each side in turn. Only " +
                     shareText(Active) +
                     " of its threads take part in an instruction.",
                 "Let the condition be the same for all 32 threads of a warp: "
                 "branch on threadIdx.x / 32, or sort the "
                 "data so that neighbours go the same way.",
                 wholeNumber(Kernel.Ns), wholeNumber(SavingNs),
                 heaviestLine(Counted, inside::DivergentBranches)});
  }
}

} // namespace gpuinstr
