// Finds the user's own line behind an operation, and its call path.
#ifndef GPUINSTR_ANALYZER_SYMBOLS_LOCATOR_H
#define GPUINSTR_ANALYZER_SYMBOLS_LOCATOR_H

#include "symbols/Symbols.h"

namespace gpuinstr {

struct Location : Frame {
  /// The source file's path as it was given to the compiler.
  std::string File;
};

struct Origin {
  Location Where;
  /// The call path, outermost frame first. Consecutive frames of a library
  /// without line tables are folded into one.
  std::vector<Location> Path;
  /// The user's line is unknown, because a binary on the path has changed since
  /// the run.
  bool LostToRebuild = false;
  /// No line of the user's was found, so `Where` is a line in a library.
  bool IsInLibrary = false;
  /// The call had a probe. Calls made inside a closed-source library have none.
  bool IsProbed = false;
  /// `Where` is the API call itself, and not a call into a library that then
  /// called the API.
  bool IsDirect = false;
  /// An MPI, NCCL, OpenACC or OpenMP library made the call internally.
  bool IsByRuntime = false;
};

class Locator {
public:
  using Folders = std::set<std::string, std::less<>>;

  Locator(const std::vector<Recording> &Recordings, Symbols &Lines);

  /// Kernel is the operation's demangled name, or empty.
  Origin locate(const Recording &Source, const record::Operation &Operation,
                llvm::StringRef Kernel);

  /// Follows a line of device code out through its inlined callers to the first
  /// line of the user's. If there is none, returns the outermost line.
  Location locate(const Recording &Source, uint32_t DeviceLine) const;

private:
  bool isUsers(const Frame &Place) const;
  Location withSpelling(const Frame &Place) const;
  std::vector<Frame> framesOf(const Recording &Source, uint32_t Path,
                              llvm::StringRef Kernel);

  Symbols &Lines;
  Folders LibraryFolders;
  std::set<std::string> LibraryHeaders;
  Folders BuildFolders;
  std::map<std::string, std::string> Spellings;
};

/// Whether the path shows a header to belong to the system or to a GPU library.
/// This also recognises a project's own copy of such a header.
bool isWellKnownHeader(llvm::StringRef Path);

} // namespace gpuinstr

#endif
