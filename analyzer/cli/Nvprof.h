// What `gpuinstr run` keeps of nvprof's habits.
#ifndef GPUINSTR_ANALYZER_CLI_NVPROF_H
#define GPUINSTR_ANALYZER_CLI_NVPROF_H

#include "llvm/Support/Error.h"

#include <optional>

namespace gpuinstr {

/// Why an option of nvprof's is not taken, and what to use instead.
std::optional<std::string> whyNotNvprofOption(llvm::StringRef Word);

/// Replaces %p, %h, %q{VARIABLE} and %%.
llvm::Expected<std::string> expandFileName(llvm::StringRef Pattern,
                                           uint64_t Pid);

/// nvprof's context:stream:name:invocation becomes the name; other text stays.
llvm::Expected<std::string> kernelsFromNvprof(llvm::StringRef Given);

} // namespace gpuinstr

#endif
