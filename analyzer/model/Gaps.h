#ifndef GPUINSTR_ANALYZER_MODEL_GAPS_H
#define GPUINSTR_ANALYZER_MODEL_GAPS_H

#include "model/Profile.h"

namespace gpuinstr {

/// Counts, and notes in words, what a recording lacks and why.
void noteGaps(const Recording &Source, const Process &Owner, Profile &Into);

/// Once the rows are there.
void noteCounterGaps(Profile &Run);

} // namespace gpuinstr

#endif
