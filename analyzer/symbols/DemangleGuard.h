#ifndef GPUINSTR_ANALYZER_SYMBOLS_DEMANGLEGUARD_H
#define GPUINSTR_ANALYZER_SYMBOLS_DEMANGLEGUARD_H

#include "llvm/ADT/StringRef.h"

namespace gpuinstr {

/// Whether the demangled name would have a reasonable size. A mangled name can
/// refer back to its own parts, so a short name can expand to gigabytes of
/// text, which LLVM's demangler would try to write out.
bool isSafeToDemangle(llvm::StringRef Symbol);

} // namespace gpuinstr

#endif
