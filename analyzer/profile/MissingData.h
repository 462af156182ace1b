#ifndef GPUINSTR_ANALYZER_PROFILE_MISSINGDATA_H
#define GPUINSTR_ANALYZER_PROFILE_MISSINGDATA_H

#include "profile/Profile.h"

namespace gpuinstr {

/// Adds up what a process's recording has lost, and adds notes that say why.
void noteMissingData(const Process &Owner, Profile &Into);
void noteMissingRanks(Profile &Run);
/// Notes the processes that did not finish.
void noteEndings(Profile &Run);
/// Adds notes on the missing data that can be seen only once all the rows are
/// built.
void noteRowGaps(Profile &Run);

/// Returns notes on the missing, unfinished and damaged ranks of a merged file,
/// without building a whole profile. Fails if the file has no readable
/// recording.
llvm::Expected<std::vector<std::string>>
missingDataIn(const std::string &Path, const std::string &ShownAs);

} // namespace gpuinstr

#endif
