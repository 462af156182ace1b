// How the durations of each line's operations are spread.
#ifndef GPUINSTR_ANALYZER_OUTPUT_HTML_HISTOGRAMS_H
#define GPUINSTR_ANALYZER_OUTPUT_HTML_HISTOGRAMS_H

#include "output/html/PageData.h"
#include "trace/Tracks.h"

namespace gpuinstr {

/// Of device times, or for a line that has none, of host times.
class Histograms {
public:
  explicit Histograms(const PageIndex &Index)
      : Lines(Index.Lines), FromEvents(Lines.size()) {}

  void add(size_t Line, const Slice &Next);
  /// From the events if all are there, else from the totals' coarser buckets.
  llvm::json::Value describe(size_t Line) const;

private:
  static constexpr size_t Bins = 32;

  /// Between the line's shortest and longest.
  struct Scale {
    double Low;
    double High;

    bool isLogarithmic() const { return High > 8 * Low; }
    double edge(size_t Bin) const;
    size_t binOf(double Ns) const;
  };
  Scale scaleOf(size_t Line) const;

  const std::vector<Row> &Lines;
  std::vector<std::array<uint64_t, Bins>> FromEvents;
};

} // namespace gpuinstr

#endif
