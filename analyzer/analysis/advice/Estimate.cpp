#include "analysis/advice/Estimate.h"

#include "analysis/Peaks.h"

namespace gpuinstr {

std::optional<Bound> estimateBound(const KernelRow &Kernel) {
  using Kind = Bound::Kind;
  if (Kernel.counter("duration") <= 0 || Kernel.Ns <= 0)
    return std::nullopt;
  Bound Found{Kind::Latency, "", 0};
  Found.IsEstimate = true;
  // More than the peak means that the part does not do all that is asked: a
  // cache serves some, or the assembler has left some out.
  const auto Consider = [&](double Share, double Load::*Of, Kind Is,
                            const char *Resource) {
    // A kernel can be a little faster than the one that measured the peak.
    if (Share > (Kernel.Of.isOpenCL() ? 1.1 : 1))
      return;
    Share = std::min(Share, 1.0);
    Found.Loads.*Of = std::max(Found.Loads.*Of, Share);
    if (Share > Found.Share)
      std::tie(Found.Is, Found.Resource, Found.Share) =
          std::tuple(Is, Resource, Share);
  };
  const auto ShareOfCycles = [&](double Cycles) {
    return Kernel.nsOfCycles(Cycles) / Kernel.Ns;
  };
  if (const auto Peak = static_cast<double>(Kernel.Limits.peakBytesPerSecond());
      Peak > 0)
    Consider((Kernel.counter("gld_requested_throughput") +
              Kernel.counter("gst_requested_throughput")) /
                 Peak,
             &Load::Dram, Kind::Dram,
             Kernel.Of.isOpenCL() ? "global memory's measured bandwidth"
                                  : "device memory's bandwidth");
  if (!Kernel.isOnCpu())
    Consider(ShareOfCycles(Kernel.Asked.l1Cycles()), &Load::L1, Kind::L1,
             Kernel.Of.isOpenCL() ? "the bandwidth of L1 and local memory"
                                  : "the bandwidth of L1 and shared memory");
  const MeasuredPeaks &Measured = Kernel.Limits.Measured;
  for (const auto &[Name, Peak, Resource] :
       {std::tuple("flop_count_sp", Measured.SingleFlopsPerSecond,
                   "the measured single-precision rate"),
        {"flop_count_dp", Measured.DoubleFlopsPerSecond,
         "the measured double-precision rate"}})
    if (Peak)
      Consider(1e9 * Kernel.counter(Name) / Kernel.counter("duration") /
                   static_cast<double>(Peak),
               &Load::Compute, Kind::Compute, Resource);
  const MultiplyAdds Plain = multiplyAddsOf(Kernel.Limits.Architecture);
  for (const auto &[Name, EachCycle, Resource] :
       {std::tuple("flop_count_sp", Plain.Single, "the single-precision rate"),
        {"flop_count_dp", Plain.Double, "the double-precision rate"},
        {"flop_count_tensor", tensorMultiplyAddsOf(Kernel.Limits.Architecture),
         "the tensor cores' 16-bit rate"}})
    if (EachCycle)
      Consider(ShareOfCycles(Kernel.counter(Name) / 2 / EachCycle),
               &Load::Compute, Kind::Compute, Resource);
  if (Found.Share < BusyShare)
    Found.Is = Kind::Latency;
  return Found;
}

} // namespace gpuinstr
