// Merges many recordings into one file. The file's bytes depend only on which
// recordings went in, so merged files can be merged again in any grouping.
#ifndef GPUINSTR_ANALYZER_OUTPUT_MERGE_MERGE_H
#define GPUINSTR_ANALYZER_OUTPUT_MERGE_MERGE_H

#include "recording/RunFiles.h"

namespace gpuinstr {

/// Writes the merged file, copying damaged recordings unchanged. Returns a
/// sentence for each input that could not be read, because the merged file has
/// no trace of such inputs.
llvm::Expected<std::vector<std::string>>
writeMerged(const std::vector<RunFiles> &Inputs, bool KeepsEvents,
            const std::string &Path);

} // namespace gpuinstr

#endif
