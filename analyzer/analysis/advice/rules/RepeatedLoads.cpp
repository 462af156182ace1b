#include "analysis/advice/Adviser.h"
#include "contract/Metrics.h"

namespace gpuinstr {
namespace {

/// A few passes over the same data are usual, and not worth a redesign.
constexpr double FewestReads = 4;

/// The loads cannot be of more different bytes than L1 has fetched, or than the
/// program has allocated.
void judgeGlobalLoads(Adviser &Advice, const KernelRow &Kernel) {
  const double Bytes = Kernel.counter("global_load_bytes");
  double DistinctBytes = Kernel.counter("l1_fill_sectors") * SectorBytes;
  if (const Count Peak = Advice.run().Overall.PeakBytes; Peak > 0U)
    DistinctBytes = Kernel.Limit
                        ? std::min(DistinctBytes, static_cast<double>(*Peak))
                        : static_cast<double>(*Peak);
  if (DistinctBytes <= 0 || Bytes < FewestReads * DistinctBytes)
    return;
  const double Spared = 1 - DistinctBytes / Bytes;
  const double SpareSectors = Bytes / SectorBytes * Spared;
  Demand Less = Kernel.Asked;
  Less.Requests -= Kernel.counter("global_loads") * Spared;
  Less.Sectors -= SpareSectors;
  Less.IdealSectors -= SpareSectors;
  // Where no part is busy, the loads cost the time that warps wait for them.
  const double WaitingNs =
      Kernel.Limit && Kernel.Limit->Is == Bound::Kind::Latency
          ? std::min(Kernel.savingAtPeak(),
                     Kernel.Ns * Spared *
                         Kernel.counter("stall_memory_dependency") / 100)
          : 0;
  Advice.addOnKernel(Kernel,
                     evidence::RepeatedLoads{Bytes, DistinctBytes, false},
                     std::max(Kernel.savingWith(Less), WaitingNs),
                     Kernel.heaviestLine(metrics::inside::GlobalLoads));
}

void judgeSharedLoads(Adviser &Advice, const KernelRow &Kernel) {
  const double Bytes = Kernel.counter("shared_load_bytes");
  const double Stored = Kernel.counter("shared_store_bytes");
  if (Stored <= 0 || Bytes < FewestReads * Stored)
    return;
  const double Loads = Kernel.counter("shared_loads");
  const double Kept = 1 - Loads / (Loads + Kernel.counter("shared_stores")) *
                              (1 - Stored / Bytes);
  Demand Less = Kernel.Asked;
  Less.Rounds *= Kept;
  Less.IdealRounds *= Kept;
  Advice.addOnKernel(Kernel, evidence::RepeatedLoads{Bytes, Stored, true},
                     Kernel.savingWith(Less),
                     Kernel.heaviestLine(metrics::inside::SharedLoads));
}

} // namespace

void findRepeatedLoads(Adviser &Advice) {
  for (const KernelRow &Kernel : Advice.gpuKernels()) {
    const bool IsKnown =
        Kernel.Limit ||
        (Kernel.Estimate && Kernel.Estimate->Is == Bound::Kind::L1);
    // Tensor cores take their operands in a way that is fixed.
    if (!IsKnown || Advice.hasAdviceOn(Kernel) ||
        Kernel.counter("tensor_instructions") > 0 ||
        Kernel.counter("tensor_precision_fu_utilization") >= 5)
      continue;
    if (Kernel.counter("shared_loads") > Kernel.counter("global_loads"))
      judgeSharedLoads(Advice, Kernel);
    else
      judgeGlobalLoads(Advice, Kernel);
  }
}

} // namespace gpuinstr
