#ifndef GPUINSTR_ANALYZER_SYMBOLS_ERRORNAMES_H
#define GPUINSTR_ANALYZER_SYMBOLS_ERRORNAMES_H

#include "llvm/ADT/StringRef.h"

namespace gpuinstr {

/// Returns the name of a status that the function Api returned, or "" if it has
/// none. MPI's codes have none, because they differ between implementations.
/// Without Api, a positive code is taken as the CUDA runtime's.
llvm::StringRef errorName(llvm::StringRef Api, int64_t Status);

} // namespace gpuinstr

#endif
