// Joins the wrappers to the user's object, and sends its GPU calls to them.
#ifndef GPUINSTR_INSTRUMENTER_OBJECT_GRAFT_H
#define GPUINSTR_INSTRUMENTER_OBJECT_GRAFT_H

#include "object/ElfObject.h"

namespace gpuinstr {

/// No byte of the user's code or data changes: only the symbols that the
/// relocations of those uses name, for which Wrappers has an entryName.
llvm::Error graftWrappers(ElfObject &Users, const ElfObject &Wrappers);

} // namespace gpuinstr

#endif
