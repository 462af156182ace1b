#ifndef GPUINSTR_RUNTIME_COVERAGE_H
#define GPUINSTR_RUNTIME_COVERAGE_H

#include "core/Process.h"

namespace gpuinstr {

/// Says in the recording which loaded libraries' GPU work, or MPI calls, could
/// not be seen.
void noteUnseenLibraries(Process &Owner);

/// The name of a loaded library that gives the GPU work of its own; or empty.
std::string loadedCudaLibrary();

} // namespace gpuinstr

#endif
