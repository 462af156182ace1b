// Figures as people read them, and the reference page that lists them all.
#ifndef GPUINSTR_ANALYZER_OUTPUT_FIGURETEXT_H
#define GPUINSTR_ANALYZER_OUTPUT_FIGURETEXT_H

#include "output/Text.h"
#include "profile/Figures.h"

namespace gpuinstr {

/// Formats a figure in its unit, with "~" before an estimate. Returns NoValue
/// if the figure is unknown.
std::string figureText(const Figure &Which, const Row &Whole);
inline std::string figureText(FigureId Id, const Row &Whole) {
  return figureText(figure(Id), Whole);
}

/// Returns text such as "+-1.2%", or NoValue if the device time has no error
/// bar.
std::string errorBarText(const Totals &Sum);

/// Prints the reference of all figures in Markdown. docs/figures.md is a copy
/// of this output.
void printFigureReference(llvm::raw_ostream &Out);

} // namespace gpuinstr

#endif
