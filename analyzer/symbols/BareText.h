// Source code without what differs between a kernel's text and the same text in
// a string of the host's code: spaces, comments, quotes, commas and escapes.
#ifndef GPUINSTR_ANALYZER_SYMBOLS_BARETEXT_H
#define GPUINSTR_ANALYZER_SYMBOLS_BARETEXT_H

#include "llvm/ADT/StringRef.h"

#include <vector>

namespace gpuinstr {

class BareText {
public:
  explicit BareText(llvm::StringRef Source);

  llvm::StringRef text() const { return Text; }
  /// The offset of the first character that comes from this place or a later
  /// one.
  size_t offsetOf(unsigned Line, unsigned Column) const;
  unsigned lineAt(size_t Offset) const;
  /// In order, each from the end of its name on.
  std::vector<llvm::StringRef> functions() const;

private:
  std::string Text;
  /// For each character, its offset in the source.
  std::vector<uint32_t> Origins;
  std::vector<uint32_t> LineStarts = {0};
};

} // namespace gpuinstr

#endif
