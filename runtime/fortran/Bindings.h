// Records the MPI calls of Fortran code, which has no probes. MPI's Fortran
// bindings convert each call's arguments and then call the C function, so the
// runtime sends those imports to its hooks. Calls from C never pass through the
// bindings, and neither do MPI's own, so no call is counted twice.
#ifndef GPUINSTR_RUNTIME_FORTRAN_BINDINGS_H
#define GPUINSTR_RUNTIME_FORTRAN_BINDINGS_H

#include "core/Process.h"

namespace gpuinstr::fortran {

/// Call it once, when the runtime is loaded. If the program uses bindings that
/// cannot be hooked, it starts the recording to say so.
void hookBindings();
/// Call it as the process ends.
void noteLateBindings(Process &Owner);

} // namespace gpuinstr::fortran

#endif
