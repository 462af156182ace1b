#ifndef GPUINSTR_ANALYZER_PROFILE_GAPS_H
#define GPUINSTR_ANALYZER_PROFILE_GAPS_H

#include "profile/Profile.h"

namespace gpuinstr {

/// Counts what a process's recording lacks, and notes why.
void noteGaps(const Process &Owner, Profile &Into);
void noteMissingRanks(Profile &Run);
/// Notes the processes that did not finish.
void noteEndings(Profile &Run);
/// Notes the gaps that only the finished rows show.
void noteRowGaps(Profile &Run);

/// Names the missing, unfinished and damaged ranks of a merged file, at less
/// cost than loading it. Fails if it has no recording that can be read.
llvm::Expected<std::vector<std::string>> gapsIn(const std::string &Path,
                                                const std::string &ShownAs);

} // namespace gpuinstr

#endif
