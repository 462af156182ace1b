// Turns the stored form of a header or record into its typed form. Only the
// files in recording/ can include this.
#ifndef GPUINSTR_ANALYZER_RECORDING_DECODE_H
#define GPUINSTR_ANALYZER_RECORDING_DECODE_H

#include "contract/RecordingLayout.h"
#include "recording/Recording.h"

namespace gpuinstr {

/// Fails if the file is not a recording that this release can read.
llvm::Expected<format::FileHeader> readStoredHeader(const Stored &Place);
record::Header decodeHeader(const format::FileHeader &Stored);

/// Adds the records of one chunk. False if any is too short or repeats an id.
bool decodeRecords(llvm::StringRef Bytes, Recording &Into);

/// Recordings from gpuinstr's first release have no Meaning in their
/// operations. This fills it in from Apis.def, once all the records have been
/// read.
void addMissingMeanings(Recording &Into);

} // namespace gpuinstr

#endif
