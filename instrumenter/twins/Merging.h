// ptxas turns neighbouring accesses to shared memory into one wider access, if
// it can prove that the wide one is aligned. This foresees where.
#ifndef GPUINSTR_INSTRUMENTER_TWINS_MERGING_H
#define GPUINSTR_INSTRUMENTER_TWINS_MERGING_H

#include "twins/Accesses.h"

namespace gpuinstr::twins {

/// The accesses of each statement in the function's body. Of those that are
/// merged, the first has the wide access and the others have none.
std::vector<Accesses> mergedAccessesOf(const ptx::Function &Own,
                                       const ptx::Registers &Declared);

} // namespace gpuinstr::twins

#endif
