// Prints what the preprocessor gives, and notes where each token came from.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_PRINTER_H
#define GPUINSTR_INSTRUMENTER_OPENCL_PRINTER_H

#include "opencl/Unit.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace gpuinstr::opencl {

/// Fills in the unit's text, tokens and files.
void printTokens(clang::Preprocessor &From, Unit &Into);

} // namespace gpuinstr::opencl

#endif
