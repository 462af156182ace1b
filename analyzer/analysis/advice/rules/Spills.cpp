#include "analysis/advice/Adviser.h"
#include "contract/Metrics.h"

namespace gpuinstr {

void findSpills(Adviser &Advice) {
  // printf and the slow paths of sin and cos reserve this much, and seldom use
  // it.
  constexpr uint64_t FewestBytes = 128;
  for (const KernelRow &Kernel : Advice.kernels()) {
    const uint64_t Bytes = Kernel.Launch.LocalBytesPerThread.value_or(0);
    // Probes see arrays in local memory, but registers are spilled later.
    const bool IsCounted = Kernel.Counted.IsFromProbes
                               ? Kernel.Asked.LocalSectors > 0
                               : Kernel.Asked.ThreadInstructions > 0;
    if (!Kernel.Limits.IsGpu || (!IsCounted && Bytes < FewestBytes))
      continue;
    Demand Less = Kernel.Asked;
    Less.LocalSectors = 0;
    Advice.addOnKernel(
        Kernel,
        evidence::Spills{
            Bytes, Kernel.Launch.Registers,
            IsCounted
                ? Count(wholeNumber(Kernel.Asked.LocalSectors * SectorBytes))
                : Count()},
        IsCounted ? Kernel.savingWith(Less) : Kernel.Ns / 2,
        Kernel.heaviestLine(metrics::inside::LocalSectors));
  }
}

} // namespace gpuinstr
