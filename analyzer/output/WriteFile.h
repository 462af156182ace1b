#ifndef GPUINSTR_ANALYZER_OUTPUT_WRITEFILE_H
#define GPUINSTR_ANALYZER_OUTPUT_WRITEFILE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

/// Creates Path, and fails if anything could not be written.
llvm::Error writeFile(const std::string &Path,
                      llvm::function_ref<void(llvm::raw_ostream &)> Write);

} // namespace gpuinstr

#endif
