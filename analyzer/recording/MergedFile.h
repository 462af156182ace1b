// Writes many recordings as one file. Its bytes depend only on which recordings
// went in, so merged files can be merged again in any grouping.
#ifndef GPUINSTR_ANALYZER_RECORDING_MERGEDFILE_H
#define GPUINSTR_ANALYZER_RECORDING_MERGEDFILE_H

#include "recording/Recording.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

class MergedFile {
public:
  explicit MergedFile(bool KeepsEvents);
  ~MergedFile();

  /// Source is null for a file that could not be read as a recording. Such a
  /// file, and a damaged recording, is copied as it is.
  void add(const Stored &Place, const Recording *Source);
  /// Frames is the text of frames.json. Fails if an input has become shorter.
  llvm::Error write(llvm::StringRef Frames, llvm::raw_ostream &Out);

  struct Part;

private:
  const bool KeepsEvents;
  std::vector<Part> Parts;
};

} // namespace gpuinstr

#endif
