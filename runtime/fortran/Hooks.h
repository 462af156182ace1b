// A hook stands in for one of MPI's C functions, and does what a probe's
// wrapper would have done.
#ifndef GPUINSTR_RUNTIME_FORTRAN_HOOKS_H
#define GPUINSTR_RUNTIME_FORTRAN_HOOKS_H

#include "fortran/Rows.h"

namespace gpuinstr::fortran {

/// Returns a function that counts each call as the row says, and passes it on
/// to Real. It is null if no hook is left. Only one thread may call this.
void *newHook(const Row &Of, bool HasLargeCounts, void *Real);

} // namespace gpuinstr::fortran

#endif
