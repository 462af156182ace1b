// Checks a finished `gpuinstr build` for GPU calls that got no probes.
#ifndef GPUINSTR_ANALYZER_CLI_BUILDREVIEW_H
#define GPUINSTR_ANALYZER_CLI_BUILDREVIEW_H

#include "support/Subprocess.h"

#include "llvm/Support/Chrono.h"

namespace gpuinstr {

/// Prints each file whose GPU calls have no probes, with the reason. The files
/// come from the wrappers' Log, and from a search for what other compilers have
/// made since Start, under the working folder and the folders that the Build
/// command names. Returns true if there is no such file.
bool reviewBuild(const std::string &Log, const Command &Build,
                 llvm::sys::TimePoint<> Start, bool Strict);

} // namespace gpuinstr

#endif
