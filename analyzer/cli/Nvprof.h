// Lets `gpuinstr run` accept nvprof's syntax, or explain what replaces it.
#ifndef GPUINSTR_ANALYZER_CLI_NVPROF_H
#define GPUINSTR_ANALYZER_CLI_NVPROF_H

#include "llvm/Support/Error.h"

#include <optional>

namespace gpuinstr {

/// If Word is an nvprof option that gpuinstr does not support, returns a
/// message that says what to use instead.
std::optional<std::string> whyNotNvprofOption(llvm::StringRef Word);

/// Expands nvprof's placeholders in a file name: %p (the pid), %h (the host),
/// %q{VARIABLE} and %%.
llvm::Expected<std::string> expandFileName(llvm::StringRef Pattern,
                                           uint64_t Pid);

/// Reduces nvprof's context:stream:name:invocation to the name. Any other text
/// is returned unchanged.
llvm::Expected<std::string> kernelsFromNvprof(llvm::StringRef Given);

} // namespace gpuinstr

#endif
