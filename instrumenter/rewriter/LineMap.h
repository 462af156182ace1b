// Follows a preprocessor's line markers from offsets to files and lines.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_LINEMAP_H
#define GPUINSTR_INSTRUMENTER_REWRITER_LINEMAP_H

#include "llvm/ADT/StringMap.h"

#include <optional>
#include <string>
#include <vector>

namespace gpuinstr {

struct SourceFile {
  std::string Path;
  /// As the markers spell it, quotes included.
  llvm::StringRef Quoted;
  /// In all its markers: GCC also flags a user's line while it expands a system
  /// header's macro.
  bool IsSystemHeader = true;

  /// One of CUDA's or OpenCL's own headers, which declare the APIs.
  bool isVendorHeader() const;
  bool holdsCudaTypes() const {
    return llvm::StringRef(Path).ends_with("_types.h") && isVendorHeader();
  }

  mutable std::optional<bool> KnownAsVendorHeader;
};

struct Place {
  const SourceFile *File = nullptr;
  unsigned Line = 0;
  bool InSystemHeader = false;
  bool InExternC = false;

  /// The line marker that makes the next line this one.
  std::string marker() const;
};

class LineMap {
public:
  struct Marker {
    /// Of the line that it describes.
    size_t Offset;
    Place Start;
  };

  /// Text before the first marker is in the file UnnamedPath.
  void start(llvm::StringRef Text, llvm::StringRef UnnamedPath);
  /// Takes any directive; Next is the offset of the line after it.
  void addDirective(llvm::StringRef Directive, size_t Next);

  /// The text at Offset, which is past every marker so far, is on this line.
  void renumber(size_t Offset, unsigned Line);

  /// The file that a line table means by Path, which may have been mapped or
  /// made absolute. If the unit has none of that name, it is added.
  const SourceFile &fileLike(llvm::StringRef Path);

  /// Quickest when asked in order.
  Place placeOf(size_t Offset) const;
  const std::vector<Marker> &markers() const { return Markers; }

private:
  llvm::StringRef Text;
  llvm::StringMap<SourceFile> Files;
  llvm::StringMap<const SourceFile *> FilesByOtherPath;
  std::vector<Marker> Markers;
  mutable Marker LastAsked{};
};

/// Text as a C string literal, safe from trigraphs and from character sets.
std::string quoted(llvm::StringRef Text);

} // namespace gpuinstr

#endif
