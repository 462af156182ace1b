// Places in the source, and the call paths that lead to an operation.
#ifndef GPUINSTR_ANALYZER_SYMBOLS_LOCATION_H
#define GPUINSTR_ANALYZER_SYMBOLS_LOCATION_H

#include "symbols/Symbols.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/iterator.h"

namespace gpuinstr {

struct Location : Frame {
  /// The source file's path as it was given to the compiler.
  std::string File;
  /// It has a line, and is not in a library or a framework.
  bool IsUsers = false;
  bool IsFrameworks = false;

  // Locations that agree in a line, a function or a file share one of these.
  // They are set only in the frames of a call path, and live as long as those.
  const Location *SameLine = nullptr;
  /// It has no line, and its Function is as functionTitle gives it.
  const Location *InFunction = nullptr;
  /// It has no line and no function.
  const Location *InFile = nullptr;
};

/// Holds each location once, however many call paths pass through it.
using LocationStore = llvm::StringMap<Location>;

/// A sequence of locations, outermost first.
struct CallPath {
  std::vector<const Location *> Frames;

  using Iterator =
      llvm::pointee_iterator<std::vector<const Location *>::const_iterator>;
  Iterator begin() const { return Frames.begin(); }
  Iterator end() const { return Frames.end(); }
  size_t size() const { return Frames.size(); }
  const Location &back() const { return *Frames.back(); }
  const Location &operator[](size_t Depth) const { return *Frames[Depth]; }
};

struct Origin {
  Location Where;
  /// Consecutive frames of a library without line tables are folded into one.
  CallPath Path;
  /// The index of `Where` in the path.
  size_t Depth = 0;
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

  /// The frames that lead to `Where`, nearest first, without those of libraries
  /// and frameworks. If no line is the user's, any named frame counts.
  std::vector<const Location *> callers() const;
  /// The library's or framework's function that `Where` calls, or null.
  const Location *entry() const {
    return Depth + 1 < Path.size() ? &Path[Depth + 1] : nullptr;
  }
};

} // namespace gpuinstr

#endif
