// Step three: turns verdicts into edits, and applies them.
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

/// Empty when nothing is probed. Every line keeps its file and number.
std::vector<Edit> planEdits(const Unit &Parsed, SiteWriter &Sites);

/// Insertions at one offset keep their order. Fails if two edits overlap.
llvm::Expected<std::string> applyEdits(llvm::StringRef Text,
                                       std::vector<Edit> Edits);

} // namespace gpuinstr

#endif
