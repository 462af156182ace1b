#include "advice/Adviser.h"
#include "contract/Metrics.h"
#include "model/Kernels.h"

namespace gpuinstr {

void findSpills(Adviser &Given) {
  namespace inside = metrics::inside;
  // printf and the slow paths of sin and cos take some, and seldom use it.
  constexpr uint64_t FewestBytes = 128;
  for (const KernelRow &Kernel : Given.kernels()) {
    const Counters &Counted = Kernel.Sum.Counted;
    const uint64_t Bytes = Kernel.Launch.LocalBytesPerThread.value_or(0);
    const std::optional<double> Sectors = Counted.mean(inside::LocalSectors);
    if (!(Kernel.Limits.Flags & format::IsGpu) ||
        (!Sectors && Bytes < FewestBytes))
      continue;
    // Much of it stays in the L1 cache.
    constexpr double CyclesPerLocalSector = 0.75;
    const double SavingNs =
        Sectors ? Kernel.savingOfCycles(*Sectors * CyclesPerLocalSector)
                : Kernel.Ns / 2;
    if (!Given.matters(SavingNs, Kernel))
      continue;
    const bool IsOpenCL = isOpenCL(Kernel.Of);
    std::string Evidence =
        "Each thread has " + bytesText(Bytes) + " of it" +
        (Kernel.Launch.Registers
             ? ", beside " + countText(Kernel.Launch.Registers) + " registers"
             : "") +
        ". It lies in device memory, and holds spilled registers and arrays "
        "that are indexed at run time. ";
    Evidence +=
        Sectors
            ? "Each launch moved " + bytesText(wholeNumber(*Sectors * 32)) +
                  " to and from it."
            : "How much it is used was not counted, so the saving is a guess.";
    Given.say({Kernel.Of,
               nameOf(Kernel.Of) + " keeps variables in " +
                   (IsOpenCL ? "private" : "local") + " memory",
               Evidence,
               std::string("Keep fewer values live at once, and index arrays "
                           "by constants, unrolling their loops") +
                   (IsOpenCL ? "."
                             : ". If __launch_bounds__ or -maxrregcount caps "
                               "the registers, raise the cap."),
               wholeNumber(Kernel.Ns), wholeNumber(SavingNs),
               heaviestLine(Counted, inside::LocalSectors)});
  }
}

} // namespace gpuinstr
