// Writes a function's statements again, with probes between them.
#ifndef GPUINSTR_INSTRUMENTER_TWINS_COUNTEDBODY_H
#define GPUINSTR_INSTRUMENTER_TWINS_COUNTEDBODY_H

#include "twins/WarpCode.h"

namespace gpuinstr::twins {

/// The names of the functions that have a counting copy, and of those copies.
/// A copy takes the table as its last parameter.
using Copies = std::map<llvm::StringRef, std::string>;

/// Leaves out the declarations of variables, which the caller writes.
void writeCountedBody(const ptx::Function &Own, const Copies &Callees,
                      WarpCode &Code, llvm::raw_ostream &Out);
void writePlainBody(const ptx::Function &Own, llvm::raw_ostream &Out);
/// The variables of the function's outermost scope, which two bodies can share.
void writeVariables(const ptx::Function &Own, llvm::raw_ostream &Out);

} // namespace gpuinstr::twins

#endif
