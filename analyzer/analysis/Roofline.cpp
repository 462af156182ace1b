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
    const Counters &Counted = Line.Sum.Counted;
    const auto Mean = [&](const char *Name) {
      return Counted.mean(Name).value_or(0);
    };
    if (!showsCounters(Line) || !Line.Of.From ||
        plottable(Mean("duration")) == 0 || !Counted.mean("dram_read_bytes") ||
        !(Counted.mean("flop_count_sp") || Counted.mean("flop_count_dp")))
      continue;
    const bool IsDouble = Mean("flop_count_dp") > Mean("flop_count_sp");
    const DeviceLimits Limits =
        Line.Of.OnDevice ? Line.Of.OnDevice->Limits : DeviceLimits();
    const MultiplyAdds Peak = multiplyAddsOf(Limits.Architecture);
    Points.push_back(
        {Line.Of, IsDouble,
         plottable(Mean(IsDouble ? "flop_count_dp" : "flop_count_sp")),
         plottable(Mean("dram_read_bytes") + Mean("dram_write_bytes")),
         Mean("duration"), boundOf(Counted), Limits.MemoryBytesPerSecond,
         2e3 * (IsDouble ? Peak.Double : Peak.Single) * Limits.Units *
             Limits.ClockKHz});
  }
  return Points;
}

} // namespace gpuinstr
