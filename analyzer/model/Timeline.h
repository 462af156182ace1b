// Each call, and each finished kernel, copy and fill, of a traced run.
#ifndef GPUINSTR_ANALYZER_MODEL_TIMELINE_H
#define GPUINSTR_ANALYZER_MODEL_TIMELINE_H

#include "model/Profile.h"

namespace gpuinstr {

struct TimedWork {
  const Subject *Of;
  const format::ShapeRecord *Launch;
  /// From the start of the run.
  int64_t StartNs;
  uint64_t DurationNs;
  uint64_t Bytes;
};

struct TimedCall {
  const Subject *Of;
  int64_t StartNs;
  uint64_t DurationNs;
  uint64_t Bytes;
  int64_t Status;
  uint32_t Thread;
};

/// In order of start. Damaged events become a note of the run.
llvm::Expected<std::vector<TimedWork>> readTimeline(Profile &Run);
llvm::Expected<std::vector<TimedCall>> readCalls(Profile &Run);

} // namespace gpuinstr

#endif
