// Applies a filter to a run. A filter by time needs the events, so this belongs
// to the trace's stage.
#ifndef GPUINSTR_ANALYZER_TRACE_NARROW_H
#define GPUINSTR_ANALYZER_TRACE_NARROW_H

#include "profile/Filter.h"
#include "profile/Profile.h"

namespace gpuinstr {

/// Returns the profile of the calls that the filter keeps, or an error if it
/// keeps none. With WantsEachTime, the totals also get the time of each call,
/// if the run has events.
llvm::Expected<std::unique_ptr<const Profile>>
narrow(std::unique_ptr<const Profile> Whole, const Filter &Wanted,
       bool WantsEachTime = false);

} // namespace gpuinstr

#endif
