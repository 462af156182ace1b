// Prints a comparison as text, Markdown or JSON.
#ifndef GPUINSTR_ANALYZER_OUTPUT_DIFFREPORT_H
#define GPUINSTR_ANALYZER_OUTPUT_DIFFREPORT_H

#include "analysis/diff/Comparison.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

std::string flawText(const Flaw &Found);

/// Top limits the number of lines shown, except that regressions are always
/// shown. 0 means no limit.
void printDiffText(const Comparison &Found, size_t Top, llvm::raw_ostream &Out);
void printDiffMarkdown(const Comparison &Found, size_t Top,
                       llvm::raw_ostream &Out);
void printDiffJson(const Comparison &Found, llvm::raw_ostream &Out);

} // namespace gpuinstr

#endif
