// C++ names as people read them.
#ifndef GPUINSTR_ANALYZER_SYMBOLS_NAMES_H
#define GPUINSTR_ANALYZER_SYMBOLS_NAMES_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace gpuinstr {

/// Any other name is returned as it is.
std::string demangled(llvm::StringRef Symbol);

/// A demangled function without its result and parameters.
std::string withoutSignature(llvm::StringRef Function);

/// Drops what tells least, until the name has at most Width bytes: signature,
/// namespaces, template arguments from the deepest, and last of all its end.
std::string shortened(llvm::StringRef Function, size_t Width);

/// Ends in "..." if it had more than Width bytes.
std::string withoutEnd(const std::string &Name, size_t Width);

} // namespace gpuinstr

#endif
