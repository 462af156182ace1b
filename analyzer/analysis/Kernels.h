// What a kernel's counters mean: where its time goes, and what holds it back.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_KERNELS_H
#define GPUINSTR_ANALYZER_ANALYSIS_KERNELS_H

#include "profile/Profile.h"

namespace gpuinstr {

/// Only a row of one kernel has counters that mean something.
inline bool showsCounters(const Row &Whole) {
  return Whole.Of.Kind == GPUINSTR_KIND_KERNEL && !Whole.Of.Name.empty() &&
         !Whole.Sum.Counted.Whole.empty();
}

/// The part of the device that a kernel keeps busiest.
struct Bound {
  bool IsMemory;
  /// "device memory's bandwidth".
  const char *Resource;
  /// Of its peak.
  double Share;
};
/// Needs counters of both memory and arithmetic.
std::optional<Bound> boundOf(const Counters &Counted);

struct Stall {
  /// The hardware's name, and what it means.
  std::string Reason;
  std::string Meaning;
  /// Of the samples at the line, or in the kernel.
  double Share;
};
/// Commonest first. With no line, of the whole kernel.
std::vector<Stall> stallsOf(const Counters &Counted,
                            const Counters::Sums *Line = nullptr);

/// The line with most of a counter; null if none has any.
const Location *heaviestLine(const Counters &Counted, std::string_view Name);
/// By file and line.
std::vector<const Location *> linesInOrder(const Counters &Counted);

} // namespace gpuinstr

#endif
