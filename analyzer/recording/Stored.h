// Where recordings lie: each in a file of its own, or many in a merged file.
#ifndef GPUINSTR_ANALYZER_RECORDING_STORED_H
#define GPUINSTR_ANALYZER_RECORDING_STORED_H

#include "llvm/Support/Error.h"

namespace gpuinstr {

/// A whole file, or a part of a merged one.
struct Stored {
  std::string Path;
  /// The name of the original file, which a merge preserves.
  std::string Name;
  uint64_t Offset = 0;
  uint64_t Size = 0;

  /// Describes the file or part for a message to the user.
  std::string label() const { return Offset ? Name + " in " + Path : Path; }
};

struct Contents {
  std::vector<Stored> Recordings;
  /// The saved source lines in merged files, each in the format of frames.json.
  std::vector<Stored> Frames;
  /// Messages about files that could not be read to their end.
  std::vector<std::string> Faults;
};

/// The error for a file from a newer gpuinstr. Unlike other unreadable files,
/// such a file stops the report even if all the others can be read.
class NewerFormat : public llvm::ErrorInfo<NewerFormat, llvm::StringError> {
public:
  using ErrorInfo::ErrorInfo;
  static char ID;
};
llvm::Error newerFormat(const std::string &Label, uint32_t Its, uint32_t Ours);

enum class FileKind : uint8_t { Recording, Merged, Other };
/// Classifies a file by its first bytes.
FileKind kindOfFile(const std::string &Path);

/// Lists the contents of the files. Any file that is not a merged file is
/// assumed to be a recording.
llvm::Expected<Contents> listContents(const std::vector<std::string> &Paths);

} // namespace gpuinstr

#endif
