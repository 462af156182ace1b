// What `gpuinstr build` says once the build has ended.
#ifndef GPUINSTR_ANALYZER_CLI_BUILDREVIEW_H
#define GPUINSTR_ANALYZER_CLI_BUILDREVIEW_H

#include "support/Subprocess.h"

#include "llvm/Support/Chrono.h"

namespace gpuinstr {

/// Names each file whose GPU calls have no probes, and why: those in the
/// wrappers' Log, and those that another compiler has made since Start, under
/// the working folder or one that the Build command names. True if there is
/// none.
bool reviewBuild(const std::string &Log, const Command &Build,
                 llvm::sys::TimePoint<> Start, bool Strict);

} // namespace gpuinstr

#endif
