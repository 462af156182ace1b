// The devices' busy time over a run, in a bounded number of equal bins. As in
// the totals, work that overlaps on one device counts once.
#ifndef GPUINSTR_ANALYZER_TRACE_BUSYBINS_H
#define GPUINSTR_ANALYZER_TRACE_BUSYBINS_H

#include "trace/Trace.h"

namespace gpuinstr {

class BusyBins {
public:
  explicit BusyBins(uint64_t FromNs) : FromNs(FromNs) {}

  /// Adds one device operation. Each process's work must be added in order of
  /// start time.
  void add(const Subject &Of, Span When) {
    uint64_t &UntilNs = BusyUntilNs[{Of.In, Of.OnDevice}];
    uint64_t At = minus(std::max(When.StartNs, UntilNs), FromNs);
    UntilNs = std::max(UntilNs, When.EndNs);
    const uint64_t End = minus(When.EndNs, FromNs);
    while (End > StepNs * Bins.size())
      widen();
    for (; At < End; At += StepNs - At % StepNs)
      Bins[At / StepNs] += std::min(End - At, StepNs - At % StepNs);
  }

  uint64_t stepNs() const { return StepNs; }
  /// The busy time in each bin, summed over the devices.
  llvm::ArrayRef<uint64_t> busyNs() const { return Bins; }

private:
  void widen() {
    StepNs *= 2;
    for (size_t Bin = 0; Bin < Bins.size(); ++Bin)
      Bins[Bin] = 2 * Bin < Bins.size() ? Bins[2 * Bin] + Bins[2 * Bin + 1] : 0;
  }

  const uint64_t FromNs;
  uint64_t StepNs = 1;
  std::vector<uint64_t> Bins = std::vector<uint64_t>(4096);
  std::map<std::pair<const Process *, const Device *>, uint64_t> BusyUntilNs;
};

} // namespace gpuinstr

#endif
