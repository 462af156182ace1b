// Keeps twins, and devices' answers, in the user's cache folder. It works as
// well without one, only more slowly.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_CACHE_H
#define GPUINSTR_INSTRUMENTER_OPENCL_CACHE_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace gpuinstr::opencl {

/// Key is all that the value depends on, apart from the rewriter itself.
std::optional<std::string> findCached(llvm::StringRef Key);
void storeInCache(llvm::StringRef Key, llvm::StringRef Value);

} // namespace gpuinstr::opencl

#endif
