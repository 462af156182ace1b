// Finds the user's own line behind an operation, and its call path.
#ifndef GPUINSTR_ANALYZER_SYMBOLS_LOCATOR_H
#define GPUINSTR_ANALYZER_SYMBOLS_LOCATOR_H

#include "symbols/Symbols.h"

namespace gpuinstr {

struct Location : Frame {
  /// Source, as the compiler was given it.
  std::string File;
};

struct Origin {
  Location Where;
  /// Outermost first. A closed library's frames are folded into one.
  std::vector<Location> Path;
  /// The user's line is in a binary that has changed since.
  bool LostToRebuild = false;
  /// Where is a library's line, for want of the user's.
  bool IsInLibrary = false;
  /// Not so for the calls that a closed library makes.
  bool IsProbed = false;
  /// Where is the call itself, and not a call of some library that made it.
  bool IsDirect = false;
  /// MPI, NCCL or an OpenACC or OpenMP library made the call, in its own way.
  bool IsByRuntime = false;
};

class Locator {
public:
  using Folders = std::set<std::string, std::less<>>;

  Locator(const std::vector<Recording> &Recordings, Symbols &Lines);

  /// Kernel is the operation's demangled name, or empty.
  Origin locate(const Recording &Source, const record::Operation &Operation,
                llvm::StringRef Kernel);

  /// The user's own line behind a line of device code; else the outermost.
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

/// Whether a header is known by its path to be a system's or a GPU library's,
/// even where a project keeps its own copy.
bool isWellKnownHeader(llvm::StringRef Path);

} // namespace gpuinstr

#endif
