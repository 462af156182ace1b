// gpuinstr-rewrite's commands for OpenCL.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_REQUESTS_H
#define GPUINSTR_INSTRUMENTER_OPENCL_REQUESTS_H

#include "llvm/Support/Error.h"

namespace gpuinstr::opencl {

/// Reads the runtime's request from the standard input, and prints the reply.
/// Option says which of the two it is.
llvm::Error answerRequest(llvm::StringRef Option);
/// Prints the twins of a file's kernels, as for a device without macros.
llvm::Error showTwins(const std::string &Path, const std::string &Options);

} // namespace gpuinstr::opencl

#endif
