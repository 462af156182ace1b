// The first reading of a process's events, in the file's order.
#ifndef GPUINSTR_ANALYZER_TRACE_SURVEY_H
#define GPUINSTR_ANALYZER_TRACE_SURVEY_H

#include "profile/Profile.h"
#include "trace/EventOrder.h"

namespace gpuinstr {

/// The threads that have used one slot.
struct SlotUsers {
  uint64_t FirstSystemId = 0;
  uint64_t Threads = 0;
};

struct Survey {
  /// In order of their first events.
  std::vector<ChunkSpan> Chunks;
  std::map<uint32_t, SlotUsers> Slots;
  /// On the recording's clock: the start of the last kernel that ended before
  /// the log stopped.
  Count LastKernelNs;
  bool IsDamaged = false;
};

class Progress;

Survey surveyEvents(const Process &Owner, Progress &Meter,
                    llvm::function_ref<void(const record::Event &,
                                            const record::MessageEvent &)>
                        OnMessage);

} // namespace gpuinstr

#endif
