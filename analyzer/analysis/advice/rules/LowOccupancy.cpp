#include "analysis/advice/Adviser.h"

namespace gpuinstr {
namespace {

/// A block that is smaller than a warp wastes the rest of the warp, in any API.
void findNarrowBlocks(Adviser &Advice, const KernelRow &Kernel) {
  const auto Threads = static_cast<double>(volume(*Kernel.Launch.Block));
  const double Ns = Kernel.Ns * Kernel.LaunchShare;
  const double SavingNs = Ns * (1 - Threads / Kernel.Limits.WarpSize);
  // A launch with fewer blocks than multiprocessors has too little work to fill
  // larger blocks.
  if (Kernel.Launch.Grid &&
      volume(*Kernel.Launch.Grid) >= Kernel.Limits.Units &&
      Advice.isWorthReporting(SavingNs, Kernel))
    Advice.add(
        {Kernel.Of,
         evidence::LowOccupancy{Kernel.Launch, Kernel.Limits.WarpSize, false},
         wholeNumber(Ns), wholeNumber(SavingNs)});
}

} // namespace

void findLowOccupancy(Adviser &Advice) {
  // Well-tuned kernels often run at 25% occupancy, and few gain from more than
  // 50%.
  constexpr double Low = 0.2;
  constexpr double Enough = 0.5;
  for (const KernelRow &Kernel : Advice.kernels()) {
    const Shape &Launch = Kernel.Launch;
    const std::optional<Bound> Busiest = boundOf(Kernel.Sum.Counted);
    if (!Launch.Block || Advice.hasAdviceOn(Kernel.Of) ||
        (Busiest && Busiest->Share >= 0.6))
      continue;
    if (volume(*Launch.Block) <= Kernel.Limits.WarpSize / 2) {
      findNarrowBlocks(Advice, Kernel);
      continue;
    }
    // If all of a grid's blocks are resident at once, higher occupancy gains
    // nothing.
    if (!Launch.Fit || Launch.Fit->Fraction >= Low || Launch.Fit->Waves <= 1)
      continue;
    const double Ns = Kernel.Ns * Kernel.LaunchShare;
    const double SavingNs =
        Ns * (1 - std::max(Launch.Fit->Fraction / Enough,
                           Busiest ? Busiest->Share / 0.85 : 0.4));
    if (Advice.isWorthReporting(SavingNs, Kernel))
      Advice.add(
          {Kernel.Of,
           evidence::LowOccupancy{Launch, std::nullopt, Busiest.has_value()},
           wholeNumber(Ns), wholeNumber(SavingNs)});
  }
}

} // namespace gpuinstr
