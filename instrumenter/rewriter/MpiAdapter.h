// The code through which probes ask the unit's own MPI for sizes and ranks.
#ifndef GPUINSTR_INSTRUMENTER_REWRITER_MPIADAPTER_H
#define GPUINSTR_INSTRUMENTER_REWRITER_MPIADAPTER_H

#include "rewriter/Unit.h"

namespace gpuinstr {

/// For the start of the unit. A wrapper stands in the middle of mpi.h, ahead of
/// the functions that these need.
std::string mpiAdapterDeclarations();
/// For its end.
std::string mpiAdapter(const Unit &Parsed);

} // namespace gpuinstr

#endif
