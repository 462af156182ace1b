// MPI is given device memory, and its own copies are shown at the calling line.
// REQUIRES: gpu, mpi, cuda-aware-mpi
// RUN: %enter && %nvcc -O2 -ccbin mpicxx %s && %mpirun -n 2 ./a.out
// RUN: %job bytes buffer | FileCheck %s
// RUN: %rows | FileCheck %s --check-prefix=WORK
#include "cuda_must.h"

#include <mpi.h>

int main() {
  constexpr int Bytes = 1 << 20;
  int Rank = 0;
  char *Buffer = nullptr;
  MUST(cudaMalloc(&Buffer, size_t{2} * Bytes));
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  // WORK: device_buffers.cu:[[@LINE+2]] copy cuMemcpy{{.*}} timed={{[1-9]}}
  // CHECK: [[@LINE+1]]: MPI_Sendrecv bytes=4194304 buffer=device
  MPI_Sendrecv(Buffer, Bytes, MPI_CHAR, 1 - Rank, 0, Buffer + Bytes, Bytes,
               MPI_CHAR, 1 - Rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
