// Puts probes into what the plain compile made of one source.
//
// The object is kept, and its GPU calls are sent to wrappers that are compiled
// apart. So nothing that the compiler did with the source can be lost. Where
// there is no such object, or it cannot tell two calls apart, preprocessed text
// is edited and compiled: but only after that text, unedited, has compiled to
// the very object that the source does.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_UNITPROBES_H
#define GPUINSTR_INSTRUMENTER_DRIVER_UNITPROBES_H

#include "driver/HostTools.h"

namespace gpuinstr {

struct ProbedUnit {
  /// The object or the assembly; the plain one where nothing could be probed.
  std::string Bytes;
  std::vector<Shortfall> Missed;
};

/// Index is the source's among the command's arguments.
ProbedUnit addProbes(HostTools &Tools, size_t Index, std::string Plain);

/// The source, or Instead in its place, compiled with tail calls after all: if
/// the recursion in Bytes would otherwise take more stack than it does plain.
std::optional<std::string> withNeededTailCalls(HostTools &Tools, size_t Index,
                                               const Command &Instead,
                                               Command &More,
                                               llvm::StringRef Bytes);

Shortfall builtWithoutProbes(const std::string &Source, llvm::Error Cause);

} // namespace gpuinstr

#endif
