#include "analysis/advice/Adviser.h"
#include "contract/Metrics.h"

namespace gpuinstr {
namespace {

/// Probes see the lanes of one warp that meet, and not other warps'. Atomics
/// that are this crowded get the blame for the time that nothing else explains.
void judgeByProbes(Adviser &Advice, const KernelRow &Kernel) {
  constexpr double FewestLanes = 4;
  const double Global = Kernel.counter("global_atomics");
  const double Shared = Kernel.counter("shared_atomics");
  const double Lanes = Kernel.counter("atomic_lanes");
  const double Addresses = Kernel.counter("atomic_addresses");
  const double Plain = Kernel.Asked.Requests + Kernel.Asked.IdealRounds;
  if (Addresses <= 0 || Lanes < FewestLanes * Addresses ||
      Global + Shared < Plain / 4 || (Kernel.isOnCpu() && Shared > Global))
    return;
  Advice.addOnKernel(
      Kernel,
      evidence::ContendedAtomics{std::max(Global, Shared), Shared > Global,
                                 Lanes / Addresses},
      Kernel.savingBeside(Shared > Global ? Kernel.nsOfCycles(Lanes - Addresses)
                                          : Kernel.Ns * (1 - Addresses / Lanes),
                          {&Load::Dram, &Load::L1, &Load::Compute}),
      Kernel.heaviestLine(metrics::inside::Atomics));
}

} // namespace

void findContendedAtomics(Adviser &Advice) {
  for (const KernelRow &Kernel : Advice.kernels()) {
    if (Kernel.Estimate)
      judgeByProbes(Advice, Kernel);
    if (!Kernel.Limit || Kernel.Limit->Is != Bound::Kind::Atomics)
      continue;
    const double Global = Kernel.counter("global_atomics");
    const double Shared = Kernel.counter("shared_atomics");
    Demand Less = Kernel.Asked;
    Less.Rounds = Shared + Kernel.counter("shared_loads") +
                  Kernel.counter("shared_stores");
    Advice.addOnKernel(
        Kernel,
        evidence::ContendedAtomics{std::max(Global, Shared), Shared > Global},
        Shared > Global ? Kernel.savingWith(Less) : Kernel.savingAtPeak(),
        Kernel.heaviestLine(metrics::inside::Atomics));
  }
}

} // namespace gpuinstr
