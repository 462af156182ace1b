// Answers for the hooks the questions that a probe asks of MPI. A probe has
// functions for this that are compiled with mpi.h; the runtime has no mpi.h,
// and finds the library's functions by name.
#ifndef GPUINSTR_RUNTIME_FORTRAN_ADAPTER_H
#define GPUINSTR_RUNTIME_FORTRAN_ADAPTER_H

#include "contract/probe.h"

namespace gpuinstr::fortran {

/// Call it once, before any function below.
void findAdapter();
/// Null unless the MPI has Open MPI's or MPICH's ABI.
const gpuinstr_mpi *adapter();

unsigned handleSize();
/// Gives the word that a probe would have made of a handle in a register.
gpuinstr_u64 handleIn(gpuinstr_u64 Register);
gpuinstr_u64 handleAt(const void *Address);

/// These give 0 if there is no adapter.
gpuinstr_u64 bytesOf(gpuinstr_u64 Count, gpuinstr_u64 Type);
gpuinstr_u64 peersIn(gpuinstr_u64 Communicator);
bool isInPlace(const void *Buffer);
/// This one needs an adapter.
int rankIn(gpuinstr_u64 Communicator);

} // namespace gpuinstr::fortran

#endif
