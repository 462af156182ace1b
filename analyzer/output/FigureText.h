// Figures as people read them, and the reference page that lists them all.
#ifndef GPUINSTR_ANALYZER_OUTPUT_FIGURETEXT_H
#define GPUINSTR_ANALYZER_OUTPUT_FIGURETEXT_H

#include "output/Text.h"
#include "profile/Figures.h"

namespace gpuinstr {

/// Written as its unit asks, with "~" before an estimate; NoValue if unknown.
std::string figureText(const Figure &Which, const Row &Whole);
inline std::string figureText(FigureId Id, const Row &Whole) {
  return figureText(figure(Id), Whole);
}

/// In Markdown. docs/figures.md is this text.
void printFigureReference(llvm::raw_ostream &Out);

} // namespace gpuinstr

#endif
