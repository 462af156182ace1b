#include "output/html/Histograms.h"

#include <cmath>
#include <numeric>

namespace gpuinstr {

double Histograms::Scale::edge(size_t Bin) const {
  const double Part = static_cast<double>(Bin) / Bins;
  return isLogarithmic() ? Low * std::pow(High / Low, Part)
                         : Low + (High - Low) * Part;
}

size_t Histograms::Scale::binOf(double Ns) const {
  const double Part = isLogarithmic()
                          ? std::log(Ns / Low) / std::log(High / Low)
                          : (Ns - Low) / (High - Low);
  return Part > 0 ? static_cast<size_t>(std::min<double>(Part * Bins, Bins - 1))
                  : 0;
}

Histograms::Scale Histograms::scaleOf(size_t Line) const {
  const Totals &Sum = Lines[Line].Sum;
  const Count Min = Sum.DeviceNs ? Sum.DeviceMinNs : Sum.HostMinNs;
  const Count Max = Sum.DeviceNs ? Sum.DeviceMaxNs : Sum.HostMaxNs;
  const double Low = std::max<double>(Min.value_or(1), 1);
  return {Low, std::max<double>(Max.value_or(0), Low * 1.001 + 1)};
}

void Histograms::add(size_t Line, const Slice &Interval) {
  if (Interval.isWork() == Lines[Line].Sum.DeviceNs.has_value())
    ++FromEvents[Line][scaleOf(Line).binOf(
        static_cast<double>(Interval.EndNs - Interval.StartNs))];
}

llvm::json::Value Histograms::describe(size_t Line) const {
  const Totals &Sum = Lines[Line].Sum;
  const auto &Fine = FromEvents[Line];
  const auto &Coarse = Sum.DeviceHistogram;
  const uint64_t Seen = std::accumulate(Fine.begin(), Fine.end(), uint64_t{0});
  llvm::json::Array Edges;
  llvm::json::Array Counts;
  if (Seen && (Coarse.empty() || Seen >= Sum.Timed)) {
    for (size_t Bin = 0; Bin <= Bins; ++Bin)
      Edges.push_back(wholeNumber(scaleOf(Line).edge(Bin)));
    Counts = llvm::json::Array(Fine);
  } else if (!Coarse.empty()) {
    unsigned Bucket = Coarse.begin()->first;
    for (; Bucket <= Coarse.rbegin()->first; ++Bucket) {
      Edges.push_back(uint64_t{1} << Bucket);
      Counts.push_back(Coarse.count(Bucket) ? Coarse.at(Bucket) : 0);
    }
    Edges.push_back(uint64_t{1} << Bucket);
  } else {
    return nullptr;
  }
  return llvm::json::Object{{"edges", std::move(Edges)},
                            {"counts", std::move(Counts)}};
}

} // namespace gpuinstr
