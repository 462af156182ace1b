#ifndef GPUINSTR_INSTRUMENTER_REWRITER_PRUNE_H
#define GPUINSTR_INSTRUMENTER_REWRITER_PRUNE_H

#include "rewriter/Unit.h"

namespace gpuinstr {

/// The unit's code, with spaces in place of the functions that hold no
/// candidate and that nothing else which is kept names.
std::string withoutUnusedFunctions(const Unit &Lexed);

} // namespace gpuinstr

#endif
