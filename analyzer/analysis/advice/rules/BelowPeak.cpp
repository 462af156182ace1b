#include "analysis/advice/Adviser.h"
#include "contract/Metrics.h"

namespace gpuinstr {

void findKernelsBelowPeak(Adviser &Advice) {
  // A shorter kernel spends too long filling and draining the device to get
  // near a peak.
  constexpr double ShortestNs = 10'000;
  for (const KernelRow &Kernel : Advice.kernels()) {
    // Another rule's advice names the cause.
    if (!Kernel.Limit || Kernel.Limit->Is != Bound::Kind::Latency ||
        Kernel.LaunchNs < ShortestNs || Advice.hasAdviceOn(Kernel))
      continue;
    const double Loads = Kernel.counter("global_loads");
    Advice.addOnKernel(
        Kernel,
        evidence::BelowPeak{
            Loads > 0 ? std::optional(Kernel.counter("global_load_bytes") /
                                      Loads / WarpThreads)
                      : std::nullopt,
            Kernel.Counted.mean("achieved_occupancy"),
            Kernel.heaviestLine(metrics::inside::Samples),
            Kernel.Launch.Fit && Kernel.Launch.Fit->Waves < 1},
        Kernel.savingAtPeak());
  }
}

} // namespace gpuinstr
