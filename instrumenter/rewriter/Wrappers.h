// The code that the rewriter adds. A probed call goes to a wrapper with the
// function's own parameters, after one for the site. So each argument is
// evaluated and converted once, just as before, and the call stays one
// expression.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_WRAPPERS_H
#define GPUINSTR_INSTRUMENTER_REWRITER_WRAPPERS_H

#include "rewriter/Unit.h"

namespace gpuinstr {

std::string wrapperName(llvm::StringRef Spelling);
constexpr llvm::StringLiteral SiteParameter = "__gpuinstr_site";
/// A class whose temporaries bracket a <<<>>>, made from a site.
constexpr llvm::StringLiteral LaunchBracket = "::__gpuinstr_launch";

/// The probe ABI's declarations.
std::string prelude(const Language &Dialect);

/// A corrected query's wrapper has no site, so that its address can be taken.
std::string wrapperFor(llvm::StringRef Spelling, const Declaration &Function,
                       const Unit &Parsed);

std::string launchBracket(llvm::StringRef Toolkit);
/// Wraps the call in nvcc's stubs; takes the kernel's host function first.
std::string stubWrapper(llvm::StringRef Spelling, const Unit &Parsed);
std::string registrationWrapper(llvm::StringRef Spelling);

} // namespace gpuinstr

#endif
