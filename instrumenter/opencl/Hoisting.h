// A twin has its kernel's body twice, plain and with probes, in two blocks.
// Variables in local or constant memory must be outside both.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_HOISTING_H
#define GPUINSTR_INSTRUMENTER_OPENCL_HOISTING_H

#include "opencl/Syntax.h"

#include "llvm/Support/Error.h"

namespace gpuinstr::opencl {

/// Returns those declarations in order, with the types and constants that they
/// need. Fails if moving them to the start would change their meaning.
llvm::Expected<std::vector<const clang::DeclStmt *>>
declarationsToHoist(const clang::CompoundStmt &Body, const Syntax &In);

} // namespace gpuinstr::opencl

#endif
