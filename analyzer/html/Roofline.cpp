// Each counted kernel's arithmetic and traffic, with its device's peaks.
#include "html/PageData.h"
#include "model/Peaks.h"
#include "views/CounterText.h"
#include "views/Text.h"

#include <cmath>

namespace gpuinstr {
namespace {

using llvm::json::Object;

bool isPlottable(double Value) { return Value > 0 && std::isfinite(Value); }

} // namespace

llvm::json::Value describeRoofline(const PageIndex &Index) {
  llvm::json::Array Points;
  for (const Row &Next : Index.Lines) {
    const Counters &Counted = Next.Sum.Counted;
    const auto Mean = [&](const char *Name) {
      return Counted.mean(Name).value_or(0);
    };
    if (!showsCounters(Next) || !Next.Of.From ||
        !isPlottable(Mean("duration")) || !Counted.mean("dram_read_bytes") ||
        !(Counted.mean("flop_count_sp") || Counted.mean("flop_count_dp")))
      continue;
    const bool IsDouble = Mean("flop_count_dp") > Mean("flop_count_sp");
    const double Operations =
        Mean(IsDouble ? "flop_count_dp" : "flop_count_sp");
    const double Bytes = Mean("dram_read_bytes") + Mean("dram_write_bytes");
    const auto Limits = Next.Of.OnDevice ? Next.Of.OnDevice->Limits
                                         : format::DeviceLimitsRecord{};
    const MultiplyAdds Peak = multiplyAddsOf(Limits.Architecture);
    const std::optional<Bound> Busiest = boundOf(Counted);
    Points.push_back(Object{
        {"short", shortName(Next.Of, Next.Of.Name)},
        {"place", Index.placeOf(Next.Of.From->Where)},
        {"is_double", IsDouble},
        {"operations", isPlottable(Operations) ? Operations : 0},
        {"bytes", isPlottable(Bytes) ? Bytes : 0},
        {"ns", Mean("duration")},
        {"bound", Busiest ? boundText(*Busiest) : ""},
        {"peak_bytes_per_s", Limits.MemoryBytesPerSecond},
        {"peak_operations_per_s", 2e3 * (IsDouble ? Peak.Double : Peak.Single) *
                                      Limits.Units * Limits.ClockKHz}});
  }
  return Points;
}

} // namespace gpuinstr
