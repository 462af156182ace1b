// The launches that a recording does not show to have finished.
#ifndef GPUINSTR_ANALYZER_RECORDING_UNFINISHED_H
#define GPUINSTR_ANALYZER_RECORDING_UNFINISHED_H

#include "recording/Recording.h"

namespace gpuinstr {

struct UnfinishedLaunches {
  uint64_t Count = 0;
  /// On the recording's clock. If the oldest's time was not kept, the earliest
  /// that was.
  uint64_t OldestNs = UINT64_MAX;
};

/// By operation. Empty for a process that ended well: it need not have waited.
ById<UnfinishedLaunches> findUnfinished(const Recording &Source);

} // namespace gpuinstr

#endif
