// How the sizes of a process's single calls, copies and messages are spread.
// The totals keep only their sums, so the spread has to come from the events.
#ifndef GPUINSTR_ANALYZER_TRACE_SIZES_H
#define GPUINSTR_ANALYZER_TRACE_SIZES_H

#include "profile/Subject.h"

namespace gpuinstr {

struct Sizes {
  uint64_t Samples = 0;
  uint64_t Bytes = 0;
  double Min = 0;
  double Max = 0;
  double Squares = 0;

  /// Treats the samples as if each had their mean size.
  static Sizes ofMean(uint64_t Samples, uint64_t Bytes);
  void add(const Sizes &More);
};

struct RecordedSizes {
  /// The calls that succeeded, by the keys of Process::CallSubjects.
  std::map<uint32_t, Sizes> Calls;
  /// Device work, by the keys of Process::WorkSubjects.
  std::map<uint32_t, Sizes> Work;
  /// Point-to-point messages, by the peer's rank.
  std::map<uint32_t, Sizes> Sent;
  std::map<uint32_t, Sizes> Received;
};

/// Reads the events once and keeps none, so it needs no Trace.
RecordedSizes readSizes(const Process &Owner);

} // namespace gpuinstr

#endif
