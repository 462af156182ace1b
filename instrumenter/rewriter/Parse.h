#ifndef GPUINSTR_INSTRUMENTER_REWRITER_PARSE_H
#define GPUINSTR_INSTRUMENTER_REWRITER_PARSE_H

#include "rewriter/Unit.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace gpuinstr {

/// Parses only the function bodies that hold a candidate of the user's. Errors
/// are ignored: another compiler's headers give thousands.
void parseUnit(const Unit &Lexed,
               llvm::function_ref<void(clang::ASTContext &)> Inspect);

} // namespace gpuinstr

#endif
