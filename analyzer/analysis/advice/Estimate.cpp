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
    if (Share > 1)
      return;
    Found.Loads.*Of = std::max(Found.Loads.*Of, Share);
    if (Share > Found.Share)
      std::tie(Found.Is, Found.Resource, Found.Share) =
          std::tuple(Is, Resource, Share);
  };
  const auto ShareOfCycles = [&](double Cycles) {
    return Kernel.nsOfCycles(Cycles) / Kernel.Ns;
  };
  if (const auto Peak = static_cast<double>(Kernel.Limits.MemoryBytesPerSecond);
      Peak > 0)
    Consider((Kernel.counter("gld_requested_throughput") +
              Kernel.counter("gst_requested_throughput")) /
                 Peak,
             &Load::Dram, Kind::Dram, "device memory's bandwidth");
  Consider(ShareOfCycles(Kernel.Asked.l1Cycles()), &Load::L1, Kind::L1,
           "the bandwidth of L1 and shared memory");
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
