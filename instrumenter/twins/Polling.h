// Finds the kernels that may wait for something outside their own block.
#ifndef GPUINSTR_INSTRUMENTER_TWINS_POLLING_H
#define GPUINSTR_INSTRUMENTER_TWINS_POLLING_H

#include "twins/CallGraph.h"

namespace gpuinstr::twins {

bool mayAwaitBlocks(const ptx::Function &Kernel, const CallGraph &Calls);

} // namespace gpuinstr::twins

#endif
