// Step three, for a unit that is compiled from edited text: turns verdicts into
// edits, and applies them.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_EDITS_H
#define GPUINSTR_INSTRUMENTER_REWRITER_EDITS_H

#include "rewriter/Sites.h"

#include "llvm/Support/Error.h"

namespace gpuinstr {

struct Edit {
  size_t Begin;
  size_t End;
  std::string Text;
};

/// Empty when nothing is probed. Every token keeps its file, line and column.
std::vector<Edit> planEdits(const Unit &Parsed, SiteWriter &Sites,
                            const UnitRequest &Request);

/// Those of the edits that only undo what preprocessing has added.
std::vector<Edit> planRepairs(const Unit &Parsed);

/// Insertions at one offset keep their order. Fails if two edits overlap.
llvm::Expected<std::string> applyEdits(llvm::StringRef Text,
                                       std::vector<Edit> Edits);

} // namespace gpuinstr

#endif
