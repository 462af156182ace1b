// Where recordings lie: each in a file of its own, or many in a merged file.
#ifndef GPUINSTR_ANALYZER_MODEL_STORED_H
#define GPUINSTR_ANALYZER_MODEL_STORED_H

#include "llvm/Support/Error.h"

namespace gpuinstr {

namespace merged {

constexpr uint32_t Version = 1;
constexpr std::array<char, 8> Magic = {'G', 'P', 'U', 'I', 'N', 'M', 'R', 'G'};

struct Header {
  std::array<char, 8> Magic;
  uint32_t Version;
  uint32_t Entries;
};

enum EntryKind : uint8_t { Recording = 1, Frames = 2 };

/// Followed by its name and its bytes.
struct Entry {
  uint32_t Kind;
  uint32_t NameSize;
  uint64_t Size;
};

} // namespace merged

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

/// Whatever is not a merged file is taken for a recording.
llvm::Expected<Contents> listContents(const std::vector<std::string> &Paths);

} // namespace gpuinstr

#endif
