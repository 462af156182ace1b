#ifndef GPUINSTR_RUNTIME_COVERAGE_H
#define GPUINSTR_RUNTIME_COVERAGE_H

#include "core/Process.h"

namespace gpuinstr {

/// Says in the recording which loaded libraries' GPU work, or MPI calls, could
/// not be seen.
void noteUnseenLibraries(Process &Owner);

} // namespace gpuinstr

#endif
