// Where recordings lie: each in a file of its own, or many in a merged file.
#ifndef GPUINSTR_ANALYZER_RECORDING_STORED_H
#define GPUINSTR_ANALYZER_RECORDING_STORED_H

#include "llvm/Support/Error.h"

namespace gpuinstr {

/// A whole file, or a part of a merged one.
struct Stored {
  std::string Path;
  /// The name of the file that it first was.
  std::string Name;
  uint64_t Offset = 0;
  uint64_t Size = 0;

  /// For messages.
  std::string label() const { return Offset ? Name + " in " + Path : Path; }
};

struct Contents {
  std::vector<Stored> Recordings;
  /// As in frames.json.
  std::vector<Stored> Frames;
  /// Sentences on files that could not be read to their end.
  std::vector<std::string> Faults;
};

/// The one failure that must stop a report, however many other files are fine.
class NewerFormat : public llvm::ErrorInfo<NewerFormat, llvm::StringError> {
public:
  using ErrorInfo::ErrorInfo;
  static char ID;
};
llvm::Error newerFormat(const std::string &Label, uint32_t Its, uint32_t Ours);

enum class FileKind : uint8_t { Recording, Merged, Other };
/// Judged by its first bytes.
FileKind kindOfFile(const std::string &Path);

/// Whatever is not a merged file is taken for a recording.
llvm::Expected<Contents> listContents(const std::vector<std::string> &Paths);

} // namespace gpuinstr

#endif
