#include "analysis/advice/Adviser.h"
#include "contract/Metrics.h"

namespace gpuinstr {

void findKernelsBelowPeak(Adviser &Advice) {
  constexpr double LowShare = 0.5;
  constexpr double ReachableShare = 0.8;
  // A shorter kernel spends too long filling and draining the device to get
  // near a peak.
  constexpr double ShortestNs = 20'000;
  for (const KernelRow &Kernel : Advice.kernels()) {
    const Counters &Counted = Kernel.Sum.Counted;
    const std::optional<Bound> Busiest = boundOf(Counted);
    // Skip a kernel on which another rule has advice, because that advice names
    // the cause.
    if (!Busiest || Advice.hasAdviceOn(Kernel.Of))
      continue;
    if (Busiest->Share >= LowShare) {
      Advice.addNearPeak(Kernel.Of, *Busiest);
      continue;
    }
    const double SavingNs = Kernel.Ns * (1 - Busiest->Share / ReachableShare);
    if (Kernel.LaunchNs < ShortestNs ||
        !Advice.isWorthReporting(SavingNs, Kernel))
      continue;
    const std::vector<Stall> Stalls = stallsOf(Counted);
    Advice.add(
        {Kernel.Of,
         evidence::BelowPeak{*Busiest, *Counted.mean("dram_utilization") / 100,
                             *Counted.mean("issue_slot_utilization") / 100,
                             Stalls.empty() ? std::nullopt
                                            : std::optional(Stalls.front())},
         wholeNumber(Kernel.Ns), wholeNumber(SavingNs), nullptr,
         heaviestLine(Counted, metrics::inside::Samples)});
  }
}

} // namespace gpuinstr
