#include "advice/Adviser.h"
#include "model/Kernels.h"
#include "model/Occupancy.h"

namespace gpuinstr {
namespace {

/// The figure behind the limit, and the change.
std::pair<std::string, const char *> causeOf(const Shape &Launch) {
  if (Launch.Fit->LimitedBy == Occupancy::Limit::SharedMemory)
    return {"Each block takes " + bytesText(Launch.SharedBytes) +
                " of shared memory",
            "Use less shared memory in each block, or give a block more "
            "threads to share it."};
  if (Launch.Fit->LimitedBy == Occupancy::Limit::Registers)
    return {"Each thread takes " + countText(Launch.Registers) + " registers",
            "Keep fewer values live at once, or cap the registers with "
            "__launch_bounds__."};
  return {"A block has " + countOf(volume(*Launch.Block), "thread", "threads"),
          "Use blocks of 128 or 256 threads."};
}

/// A block smaller than a warp wastes the rest of it, in any API.
void findNarrowBlocks(Adviser &Given, const KernelRow &Kernel) {
  const uint64_t Threads = volume(*Kernel.Launch.Block);
  const double Ns = Kernel.Ns * Kernel.LaunchShare;
  const double SavingNs =
      Ns * (1 - static_cast<double>(Threads) / Kernel.Limits.WarpSize);
  const std::string Blocks = isOpenCL(Kernel.Of) ? "work-groups" : "blocks";
  // With a few blocks there is no more work to fill them with.
  if (Kernel.Launch.Grid &&
      volume(*Kernel.Launch.Grid) >= Kernel.Limits.Units &&
      Given.matters(SavingNs, Kernel))
    Given.say({Kernel.Of,
               nameOf(Kernel.Of) + " has low occupancy, because its " + Blocks +
                   " are too small",
               "The device runs " + countText(Kernel.Limits.WarpSize) +
                   " threads together, and its " + Blocks + " have " +
                   countText(Threads) + ".",
               "Use " + Blocks + " of 128 or 256 threads.", wholeNumber(Ns),
               wholeNumber(SavingNs)});
}

} // namespace

void findLowOccupancy(Adviser &Given) {
  // Well-tuned kernels often run at a quarter, and few gain from more than
  // half.
  constexpr double Low = 0.2;
  constexpr double Enough = 0.5;
  for (const KernelRow &Kernel : Given.kernels()) {
    const Shape &Launch = Kernel.Launch;
    const std::optional<Bound> Busiest = boundOf(Kernel.Sum.Counted);
    if (!Launch.Block || Given.hasAdviceOn(Kernel.Of) ||
        (Busiest && Busiest->Share >= 0.6))
      continue;
    if (volume(*Launch.Block) <= Kernel.Limits.WarpSize / 2) {
      findNarrowBlocks(Given, Kernel);
      continue;
    }
    // A grid that is resident all at once gains nothing from more room.
    if (!Launch.Fit || Launch.Fit->Fraction >= Low || Launch.Fit->Waves <= 1)
      continue;
    const double Ns = Kernel.Ns * Kernel.LaunchShare;
    const double SavingNs =
        Ns * (1 - std::max(Launch.Fit->Fraction / Enough,
                           Busiest ? Busiest->Share / 0.85 : 0.4));
    const auto [Cause, Change] = causeOf(Launch);
    if (Given.matters(SavingNs, Kernel))
      Given.say({Kernel.Of,
                 nameOf(Kernel.Of) + " has an occupancy of " +
                     shareText(Launch.Fit->Fraction) + ", limited by " +
                     limitName(Launch.Fit->LimitedBy),
                 Cause + ", so a multiprocessor holds " +
                     countOf(Launch.Fit->BlocksPerUnit, "block", "blocks") +
                     (Busiest ? ". That is too few warps to hide its waits."
                              : ". That is too few warps to hide the waits for "
                                "memory, unless the kernel was tuned for it; "
                                "--metrics advice would tell."),
                 Change, wholeNumber(Ns), wholeNumber(SavingNs)});
  }
}

} // namespace gpuinstr
