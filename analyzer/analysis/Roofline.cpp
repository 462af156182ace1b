#include "analysis/Roofline.h"

#include "analysis/Peaks.h"
#include "profile/Grouping.h"

#include <cmath>

namespace gpuinstr {
namespace {

double plottable(double Value) {
  return Value > 0 && std::isfinite(Value) ? Value : 0;
}

} // namespace

std::vector<RooflinePoint> findRoofline(const Profile &Run) {
  std::vector<RooflinePoint> Points;
  for (const Row &Line : linesByDeviceModel(Run)) {
    const CounterSet Counted = Line.Sum.mainCounters();
    const auto Mean = [&](const char *Name) {
      return Counted.mean(Name).value_or(0);
    };
    if (!showsCounters(Line) || !Line.Of.From ||
        plottable(Mean("duration")) == 0 ||
        !(Counted.mean("dram_read_bytes") || Counted.IsFromProbes) ||
        !(Counted.mean("flop_count_sp") || Counted.mean("flop_count_dp")))
      continue;
    const DeviceLimits Limits =
        Line.Of.OnDevice ? Line.Of.OnDevice->Limits : DeviceLimits();
    const auto Rate = [&](unsigned MultiplyAddsPerCycle) {
      return 2e3 * MultiplyAddsPerCycle * Limits.Units * Limits.ClockKHz;
    };
    const MultiplyAdds Plain = multiplyAddsOf(Limits.Architecture);
    const std::array<double, 3> Peaks = {
        std::max<double>(Rate(Plain.Single),
                         Limits.Measured.SingleFlopsPerSecond),
        std::max<double>(Rate(Plain.Double),
                         Limits.Measured.DoubleFlopsPerSecond),
        Rate(tensorMultiplyAddsOf(Limits.Architecture))};
    // Compilers also send some plain moves through the tensor cores' pipe.
    constexpr double LeastTensorShare = 0.05;
    const double TensorShare = Mean("tensor_precision_fu_utilization") / 100;
    const std::array<double, 3> Operations = {
        plottable(Mean("flop_count_sp")), plottable(Mean("flop_count_dp")),
        TensorShare < LeastTensorShare
            ? plottable(Mean("flop_count_tensor"))
            : plottable(TensorShare * Peaks[2] * Mean("duration") / 1e9)};
    const auto *Most = llvm::max_element(Operations);
    Points.push_back(
        {Line.Of,
         static_cast<RooflinePoint::Arithmetic>(Most - Operations.data()),
         *Most,
         plottable(Counted.IsFromProbes
                       ? Mean("global_load_bytes") + Mean("global_store_bytes")
                       : Mean("dram_read_bytes") + Mean("dram_write_bytes")),
         Mean("duration"), boundOf(Counted), Limits.peakBytesPerSecond(), Peaks,
         Counted.IsFromProbes});
  }
  return Points;
}

} // namespace gpuinstr
