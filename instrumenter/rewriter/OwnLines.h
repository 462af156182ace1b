// A preprocessor puts all that a macro expands to on the macro's first line,
// and nvcc joins a statement's lines. This finds where each call was written.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_OWNLINES_H
#define GPUINSTR_INSTRUMENTER_REWRITER_OWNLINES_H

#include "rewriter/Unit.h"
#include "support/Subprocess.h"

namespace gpuinstr {

/// Sets OwnLine or IsLineInDoubt. MacroCommand is run only where the source's
/// own tokens do not settle it.
void findOwnLines(Unit &Parsed, const Command &MacroCommand);

} // namespace gpuinstr

#endif
