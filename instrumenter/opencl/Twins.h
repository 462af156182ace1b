// Writes the program that has the twins of a program's kernels.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_TWINS_H
#define GPUINSTR_INSTRUMENTER_OPENCL_TWINS_H

#include "opencl/Unit.h"

namespace gpuinstr::opencl {

/// Units are those of the request, decoded.
TwinProgram writeTwins(const std::vector<Unit> &Units,
                       const TwinRequest &Request);

} // namespace gpuinstr::opencl

#endif
