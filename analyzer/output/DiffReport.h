// A comparison in its three formats.
#ifndef GPUINSTR_ANALYZER_OUTPUT_DIFFREPORT_H
#define GPUINSTR_ANALYZER_OUTPUT_DIFFREPORT_H

#include "analysis/diff/Comparison.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

std::string flawText(const Flaw &Found);

/// Top is the most lines to show beyond the regressions; 0 for all.
void printDiffText(const Comparison &Found, size_t Top, llvm::raw_ostream &Out);
void printDiffMarkdown(const Comparison &Found, size_t Top,
                       llvm::raw_ostream &Out);
void printDiffJson(const Comparison &Found, llvm::raw_ostream &Out);

} // namespace gpuinstr

#endif
