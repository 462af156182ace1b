#ifndef GPUINSTR_ANALYZER_OUTPUT_CAVEATS_H
#define GPUINSTR_ANALYZER_OUTPUT_CAVEATS_H

#include "output/Text.h"
#include "trace/Trace.h"

namespace gpuinstr {

/// Returns a sentence for each kind of data that was lost or not timed. Events
/// is null if no events were read.
inline std::vector<std::string> caveatsOf(const Profile &Run,
                                          const Trace *Events) {
  std::vector<std::string> Caveats;
  if (const uint64_t Untimed = Run.Overall.Untimed)
    Caveats.push_back(countOf(Untimed, "call that gave the device work has",
                              "calls that gave the device work have") +
                      " no device time, so GPU time is understated");
  llvm::append_range(Caveats, Run.Notes.all());
  if (Events)
    llvm::append_range(Caveats, Events->notes());
  return Caveats;
}

} // namespace gpuinstr

#endif
