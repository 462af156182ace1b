// Makes one file of many recordings. Its bytes depend only on which recordings
// went in, so merged files can be merged in any grouping.
#ifndef GPUINSTR_ANALYZER_OUTPUT_MERGE_MERGE_H
#define GPUINSTR_ANALYZER_OUTPUT_MERGE_MERGE_H

#include "recording/RunFiles.h"

namespace gpuinstr {

/// Damaged recordings are kept as they are. Returns sentences on the files of
/// which the result cannot tell, because it lacks them.
llvm::Expected<std::vector<std::string>>
writeMerged(const std::vector<RunFiles> &Inputs, bool KeepsEvents,
            const std::string &Path);

} // namespace gpuinstr

#endif
