#include "analysis/Peaks.h"
#include "analysis/advice/Adviser.h"
#include "contract/Metrics.h"

namespace gpuinstr {
namespace {

double measuredSaving(const KernelRow &Kernel) {
  Load After = Kernel.Limit->Loads;
  After.Compute = std::max({Kernel.counter("issue_slot_utilization"),
                            Kernel.counter("single_precision_fu_utilization"),
                            Kernel.counter("alu_fu_utilization")}) /
                  100;
  return Kernel.savingWith(After);
}

double estimatedSaving(const KernelRow &Kernel) {
  // No device converts more values than this in a cycle.
  constexpr unsigned MostConversions = 16;
  // An operation takes as long as a fused one, which counts as two.
  if (const auto Peak =
          static_cast<double>(Kernel.Limits.Measured.DoubleFlopsPerSecond);
      Peak > 0)
    return Kernel.savingBeside(2e9 * Kernel.counter(metrics::inside::Doubles) *
                                   Kernel.Counted.lanes() *
                                   static_cast<double>(Kernel.Launches) / Peak,
                               {&Load::Dram, &Load::L1});
  const unsigned EachCycle = multiplyAddsOf(Kernel.Limits.Architecture).Double;
  if (!EachCycle)
    return 0;
  const double Cycles = std::max(Kernel.counter(metrics::inside::Doubles) *
                                     WarpThreads / EachCycle,
                                 Kernel.counter("double_conversions") /
                                     std::min(EachCycle, MostConversions));
  return Kernel.savingBeside(Kernel.nsOfCycles(Cycles),
                             {&Load::Dram, &Load::L1});
}

} // namespace

// Double precision is taken for an accident if the kernel converts to and from
// it, and keeps no such data in memory.
void findAccidentalDoubles(Adviser &Advice) {
  for (const KernelRow &Kernel : Advice.gpuKernels()) {
    const llvm::StringRef Name = Kernel.Of.Name;
    const double Operations = Kernel.counter("flop_count_dp");
    const double Conversions =
        Kernel.counter(Kernel.Limit ? "inst_conversion" : "double_conversions");
    if (!(Kernel.Limit || Kernel.Estimate) || Operations <= 0 ||
        Conversions <= 0 ||
        Kernel.counter("inst_memory_64") > Kernel.Asked.Requests / 10 ||
        Name.contains("double*") || Name.contains("double const*") ||
        Name.contains("double2") || Name.contains("double4"))
      continue;
    Advice.addOnKernel(
        Kernel, evidence::DoublePrecision{Operations, Conversions},
        Kernel.Limit ? measuredSaving(Kernel) : estimatedSaving(Kernel),
        Kernel.heaviestLine(metrics::inside::Doubles));
  }
}

} // namespace gpuinstr
