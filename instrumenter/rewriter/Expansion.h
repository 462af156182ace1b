// Expands a few lines of source again, with the unit's macros, in a
// preprocessor that remembers where each token was written.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_EXPANSION_H
#define GPUINSTR_INSTRUMENTER_REWRITER_EXPANSION_H

#include "api/ApiTable.h"
#include "support/Subprocess.h"

#include <optional>

namespace gpuinstr {

struct Passage {
  unsigned FirstLine;
  std::string Text;
};

/// An API's name; or, with no row, a launch.
struct Mention {
  const Api *Row;
  unsigned Line;
};

/// Each passage's mentions, in order. One in a macro's own text has the line of
/// that macro's use. None if MacroCommand, which prints the macros, fails.
std::optional<std::vector<std::vector<Mention>>>
expandPassages(llvm::ArrayRef<Passage> Passages, const Command &MacroCommand);

} // namespace gpuinstr

#endif
