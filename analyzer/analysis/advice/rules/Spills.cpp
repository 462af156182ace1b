#include "analysis/advice/Adviser.h"
#include "contract/Metrics.h"

namespace gpuinstr {

void findSpills(Adviser &Advice) {
  namespace inside = metrics::inside;
  // printf and the slow paths of sin and cos reserve this much, and seldom use
  // it.
  constexpr uint64_t FewestBytes = 128;
  // bench/advice_constants.py measures it.
  constexpr double CyclesPerLocalSector = 0.94;
  constexpr double SectorBytes = 32;
  for (const KernelRow &Kernel : Advice.kernels()) {
    const Counters &Counted = Kernel.Sum.Counted;
    const uint64_t Bytes = Kernel.Launch.LocalBytesPerThread.value_or(0);
    const std::optional<double> Sectors = Counted.mean(inside::LocalSectors);
    if (!Kernel.Limits.IsGpu || (!Sectors && Bytes < FewestBytes))
      continue;
    const double SavingNs =
        Sectors ? Kernel.savingOfCycles(*Sectors * CyclesPerLocalSector)
                : Kernel.Ns / 2;
    if (Advice.isWorthReporting(SavingNs, Kernel))
      Advice.add(
          {Kernel.Of,
           evidence::Spills{Bytes, Kernel.Launch.Registers,
                            Sectors ? Count(wholeNumber(*Sectors * SectorBytes))
                                    : Count()},
           wholeNumber(Kernel.Ns), wholeNumber(SavingNs),
           heaviestLine(Counted, inside::LocalSectors)});
  }
}

} // namespace gpuinstr
