// Histograms of the durations of each line's operations.
#ifndef GPUINSTR_ANALYZER_OUTPUT_HTML_HISTOGRAMS_H
#define GPUINSTR_ANALYZER_OUTPUT_HTML_HISTOGRAMS_H

#include "output/html/PageData.h"
#include "trace/Tracks.h"

namespace gpuinstr {

/// A line's histogram shows device times, or host times if the line has no
/// device times.
class Histograms {
public:
  explicit Histograms(const PageIndex &Index)
      : Lines(Index.Lines), FromEvents(Lines.size()) {}

  void add(size_t Line, const Slice &Interval);
  /// Returns a line's histogram. It is built from the events if none is
  /// missing, and otherwise from the coarser buckets in the totals.
  llvm::json::Value describe(size_t Line) const;

private:
  static constexpr size_t Bins = 32;

  /// The histogram's axis, from the line's shortest duration to its longest.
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
