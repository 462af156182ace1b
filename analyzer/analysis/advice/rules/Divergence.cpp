#include "analysis/advice/Adviser.h"
#include "contract/Metrics.h"

namespace gpuinstr {

void findDivergence(Adviser &Advice) {
  for (const KernelRow &Kernel : Advice.gpuKernels()) {
    const Demand &Asked = Kernel.Asked;
    const double Lanes = Kernel.Counted.lanes();
    if (Asked.Instructions <= 0 || Asked.DivergentBranches <= 0 ||
        (Kernel.Launch.Block
             ? static_cast<double>(volume(*Kernel.Launch.Block)) < Lanes
             : !Kernel.Of.isOpenCL()))
      continue;
    const double Active = Asked.ThreadInstructions / Asked.Instructions / Lanes;
    if (Active >= 0.6)
      continue;
    // A multiprocessor issues four instructions in a cycle.
    double SavingNs = Kernel.savingBeside(
        Kernel.nsOfCycles(Asked.Instructions * (1 - Active) / 4),
        {&Load::Dram});
    if (Kernel.Limit) {
      Load After = Kernel.Limit->Loads;
      After.Compute *= Active;
      After.LoadsAndStores *= Active;
      SavingNs = Kernel.savingWith(After);
    }
    Advice.addOnKernel(
        Kernel, evidence::Divergence{Asked.DivergentBranches, Active, Lanes},
        SavingNs, Kernel.heaviestLine(metrics::inside::DivergentBranches));
  }
}

} // namespace gpuinstr
