// Finds the device work that a run's recordings could not see.
#ifndef GPUINSTR_ANALYZER_PROFILE_COVERAGE_H
#define GPUINSTR_ANALYZER_PROFILE_COVERAGE_H

#include "profile/Profile.h"

namespace gpuinstr {

/// Adds the gaps, and marks the blind processes. Call it once the rows are
/// built.
void findGaps(Profile &Run);

} // namespace gpuinstr

#endif
