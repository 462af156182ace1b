#ifndef GPUINSTR_ANALYZER_MODEL_GAPS_H
#define GPUINSTR_ANALYZER_MODEL_GAPS_H

#include "model/Profile.h"

namespace gpuinstr {

/// Counts, and notes in words, what a recording lacks and why.
void noteGaps(const Recording &Source, const Process &Owner, Profile &Into);

/// Once the rows are there.
void noteCounterGaps(Profile &Run);

void noteMissingRanks(Profile &Run);
/// Of the processes that did not finish.
void noteEndings(Profile &Run);
/// Where such ranks were in MPI, once the rows are there.
void noteUnendedCalls(Profile &Run);

/// Names the missing, unfinished and damaged ranks of a merged file, at less
/// cost than loading it. Fails if it has no recording that can be read.
llvm::Expected<std::vector<std::string>> gapsIn(const std::string &Path,
                                                const std::string &ShownAs);

} // namespace gpuinstr

#endif
