#ifndef GPUINSTR_ANALYZER_OUTPUT_CAVEATS_H
#define GPUINSTR_ANALYZER_OUTPUT_CAVEATS_H

#include "output/Text.h"
#include "trace/Trace.h"

namespace gpuinstr {

/// The profile's gaps, after one for the calls that have no device time.
inline std::vector<Gap> gapsOf(const Profile &Run) {
  std::vector<Gap> Gaps;
  if (const uint64_t Untimed = Run.Overall.Untimed)
    Gaps.push_back({format::GapCause::UntimedWork,
                    countOf(Untimed, "call that gave the device work has",
                            "calls that gave the device work have") +
                        " no device time, so GPU time is understated"});
  llvm::append_range(Gaps, Run.Gaps);
  return Gaps;
}

/// Events is null if no events were read.
inline std::vector<std::string> notesOf(const Profile &Run,
                                        const Trace *Events) {
  std::vector<std::string> Notes = Run.Notes.all();
  if (Events)
    llvm::append_range(Notes, Events->notes());
  return Notes;
}

/// Says how much of the run a filter has kept.
inline std::string filterText(const Profile &Run) {
  const Count All = Run.whole().Overall.DeviceNs;
  const uint64_t Kept = Run.Overall.DeviceNs.value_or(0);
  return "only the calls that " + Run.Kept.Options + " keeps are shown" +
         (All ? "; they have " + percentText(Kept, *All) + " of the run's " +
                    durationText(All) + " of GPU time"
              : "");
}

/// Returns the sentences on the filter and the gaps, and then the notes.
inline std::vector<std::string> caveatsOf(const Profile &Run,
                                          const Trace *Events) {
  std::vector<std::string> Caveats;
  if (!Run.Kept.Options.empty())
    Caveats.push_back(filterText(Run));
  for (const Gap &Missing : gapsOf(Run))
    Caveats.push_back(Missing.Text);
  llvm::append_range(Caveats, notesOf(Run, Events));
  return Caveats;
}

} // namespace gpuinstr

#endif
