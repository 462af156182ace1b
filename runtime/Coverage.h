#ifndef GPUINSTR_RUNTIME_COVERAGE_H
#define GPUINSTR_RUNTIME_COVERAGE_H

#include "core/Process.h"

namespace gpuinstr {

/// Records a gap for each loaded GPU library whose work could not be seen.
void noteUnseenLibraries(Process &Owner);

} // namespace gpuinstr

#endif
