// Demangles and shortens C++ names for display.
#ifndef GPUINSTR_ANALYZER_SYMBOLS_NAMES_H
#define GPUINSTR_ANALYZER_SYMBOLS_NAMES_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace gpuinstr {

/// Demangles a C++ symbol. Any other name is returned unchanged.
std::string demangled(llvm::StringRef Symbol);

/// LLVM cannot demangle some of GCC's symbols, such as
/// Kokkos::parallel_reduce's. For such a symbol, returns the name up to its
/// first template argument. Any other name is returned unchanged.
std::string nameInSymbol(llvm::StringRef Function);

/// Removes the return type and the parameters from a demangled function name.
std::string withoutSignature(llvm::StringRef Function);

std::string withoutNamespaces(llvm::StringRef Name);

/// Removes the inline namespaces that only hold a library's version, as in
/// "thrust::THRUST_300001_SM_900_NS::copy". Nobody writes those.
std::string withoutVersions(llvm::StringRef Name);

/// Names a function as its source does: without template arguments, and a
/// lambda as "lambda in f". Function has no signature.
std::string functionTitle(llvm::StringRef Function);

/// Returns the titles of the functions that define the lambdas among a
/// demangled kernel's template arguments.
std::vector<std::string> homesOfLambdas(llvm::StringRef Kernel);

/// Shortens a name to at most Width bytes by dropping the least useful parts
/// first: namespaces, then template arguments from the deepest outwards, and
/// finally the end of the name.
std::string shortened(llvm::StringRef Name, size_t Width);

/// Truncates a name that is longer than Width bytes, and ends it with "...".
std::string truncated(const std::string &Name, size_t Width);

} // namespace gpuinstr

#endif
