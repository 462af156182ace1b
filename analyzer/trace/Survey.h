// The first pass over a process's events, in the file's order. It collects what
// later passes need to know in advance.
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
  /// The chunks that have events, sorted by their earliest event.
  std::vector<ChunkSpan> Chunks;
  std::map<uint32_t, SlotUsers> Slots;
  /// The start of the last kernel that ended before the event log stopped, on
  /// the recording's clock.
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
