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

/// A corrected query's wrapper has no site, so that its address can be taken.
std::string wrapperFor(llvm::StringRef Spelling, const Declaration &Function,
                       const Unit &Parsed);

/// For a unit of wrappers alone, with the function's prototype. The site comes
/// last, as a double: no API takes one, so it always has the same register.
std::string separateWrapperFor(llvm::StringRef Spelling,
                               const Declaration &Function, const Unit &Parsed);
/// The same for the call that starts a <<<>>>. It opens the launch.
std::string separateLaunchWrapper(llvm::StringRef Spelling,
                                  llvm::StringRef Toolkit);

/// For a call through a loader's pointer. The function Name takes the pointer,
/// and gives a wrapper in its place if it leads to OpenCL's own function.
std::string pointerWrapper(const std::string &Name, const Declaration &Function,
                           llvm::StringRef Site, const Unit &Parsed);

/// The expression that goes ahead of a <<<>>>, and the class that it needs.
std::string launchOpening(llvm::StringRef Site, bool Suspends);
std::string launchBracket(llvm::StringRef Toolkit);
/// Each of these two ends in a macro, which sends nvcc's stubs to it.
std::string stubWrapper(llvm::StringRef Spelling, const Unit &Parsed);
std::string registrationWrapper();

} // namespace gpuinstr

#endif
