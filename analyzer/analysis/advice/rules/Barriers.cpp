#include "analysis/advice/Adviser.h"
#include "contract/Metrics.h"

namespace gpuinstr {
namespace {

/// Barriers cost instructions as well as waits. They share a slow unit with
/// constant loads and jumps, which may be the busiest part of the device.
double savingOnTheirUnit(const KernelRow &Kernel) {
  // The unit takes one warp's instruction in two cycles.
  constexpr double CyclesEach = 2;
  const double Unit = Kernel.counter("address_fu_utilization") / 100;
  const double Own =
      Kernel.nsOfCycles(CyclesEach *
                        Kernel.counter(metrics::inside::Barriers)) /
      Kernel.Ns;
  if (Unit < Kernel.Limit->Share || Own < Unit / 2)
    return 0;
  // This supposes half as many barriers.
  return Kernel.Ns * std::min(Own / Unit, 1.0) / 2;
}

} // namespace

void findBarrierWaits(Adviser &Advice) {
  for (const KernelRow &Kernel : Advice.kernels()) {
    // Warps also wait at a barrier for those that another cause holds up.
    if (!Kernel.Limit || Advice.hasAdviceOn(Kernel))
      continue;
    const Bound &Limit = *Kernel.Limit;
    const double SavingNs =
        Limit.Is == Bound::Kind::Barriers
            ? std::min(Kernel.Ns * Limit.CauseShare, Kernel.savingAtPeak())
        : Limit.Is == Bound::Kind::Compute ? savingOnTheirUnit(Kernel)
                                           : 0;
    Advice.addOnKernel(
        Kernel,
        evidence::Barriers{volume(Kernel.Launch.Block.value_or(Extent())),
                           Limit.Is == Bound::Kind::Compute},
        SavingNs, Kernel.heaviestLine(metrics::inside::Barriers));
  }
}

} // namespace gpuinstr
