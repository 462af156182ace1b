// The launches that a recording does not show to have finished.
#ifndef GPUINSTR_ANALYZER_RECORDING_UNFINISHED_H
#define GPUINSTR_ANALYZER_RECORDING_UNFINISHED_H

#include "recording/Recording.h"

namespace gpuinstr {

struct UnfinishedLaunches {
  uint64_t Count = 0;
  /// When the oldest launch was made, on the recording's clock. If that time
  /// was not kept, this is the earliest time that was kept.
  uint64_t OldestNs = UINT64_MAX;
};

/// Returns the unfinished launches of each operation. The result is empty for a
/// process that ended normally, because a program need not wait for its
/// launches before it exits.
ById<UnfinishedLaunches> findUnfinished(const Recording &Source);

} // namespace gpuinstr

#endif
