// What a programmer would call a kernel whose own name a framework made up.
#ifndef GPUINSTR_ANALYZER_PROFILE_KERNELALIASES_H
#define GPUINSTR_ANALYZER_PROFILE_KERNELALIASES_H

#include "profile/Subject.h"

namespace gpuinstr {

/// Names a kernel that runs a lambda of the user's by the line that passes the
/// lambda on, as in "lambda in solve:42". Returns "" for any other kernel.
std::string lambdaAlias(const Subject &Kernel);

/// For a kernel that a framework defines, returns the framework's function that
/// the user called, as in "thrust::fill". Returns "" for any other kernel.
llvm::StringRef algorithmOf(const Subject &Kernel);

} // namespace gpuinstr

#endif
