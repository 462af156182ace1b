#include "analysis/advice/Adviser.h"

namespace gpuinstr {

void findLowOccupancy(Adviser &Advice) {
  // Well-tuned kernels often run at 25% occupancy, and few gain from more than
  // 50%.
  constexpr double Low = 0.2;
  constexpr double Enough = 0.5;
  for (const KernelRow &Kernel : Advice.kernels()) {
    const Shape &Launch = Kernel.Launch;
    if (!Launch.Block || Advice.hasAdviceOn(Kernel) ||
        Kernel.isHeldByThroughput() ||
        (Kernel.Limit && Kernel.Limit->Is != Bound::Kind::Latency))
      continue;
    const uint64_t Threads = volume(*Launch.Block);
    // A block that is smaller than a warp wastes the rest of the warp, in any
    // API. With fewer blocks than multiprocessors there is too little work to
    // fill larger ones.
    if (Threads <= Kernel.Limits.WarpSize / 2) {
      if (Launch.Grid && volume(*Launch.Grid) >= Kernel.Limits.Units)
        Advice.addOnKernel(
            Kernel,
            evidence::LowOccupancy{Launch, Kernel.Limits.WarpSize, false},
            Kernel.Ns *
                (1 - static_cast<double>(Threads) / Kernel.Limits.WarpSize));
      continue;
    }
    // If all of a grid's blocks are resident at once, higher occupancy gains
    // nothing.
    if (!Launch.Fit || Launch.Fit->Fraction >= Low || Launch.Fit->Waves <= 1)
      continue;
    const double SavingNs = Kernel.Ns * (1 - Launch.Fit->Fraction / Enough);
    Advice.addOnKernel(
        Kernel,
        evidence::LowOccupancy{Launch, std::nullopt, Kernel.Limit.has_value()},
        std::min(SavingNs,
                 Kernel.Limit ? Kernel.savingAtPeak() : Kernel.Ns / 2));
  }
}

} // namespace gpuinstr
