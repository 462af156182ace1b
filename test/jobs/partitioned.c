// MPI 4's partitioned messages, its MPI_Isendrecv and its large counts.
// REQUIRES: mpich
// RUN: %enter && %mpicc -O2 -Wall -Wextra -Wno-stringop-overflow -Werror %s
// RUN: %mpirun -n 2 ./a.out
// RUN: %job calls bytes -- gpuinstr.out/*/rank-0.gpuinstr | FileCheck %s
#include <mpi.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.*): it knows none of these calls
#define WORLD MPI_COMM_WORLD

int main(void) {
  MPI_Init(0, 0);
#if MPI_VERSION >= 4
  int Rank;
  int Out[12] = {0};
  int In[12];
  MPI_Request Both[2];
  MPI_Info None = MPI_INFO_NULL;
  MPI_Comm_rank(WORLD, &Rank);
  const int Other = 1 - Rank;
  // CHECK: [[@LINE+1]]: MPI_Psend_init calls=1 bytes=96 sent=1:2:96
  MPI_Psend_init(Out, 4, 3, MPI_INT, Other, 0, WORLD, None, &Both[0]);
  // CHECK: [[@LINE+1]]: MPI_Precv_init calls=1 bytes=96 received=1:2:96
  MPI_Precv_init(In, 4, 3, MPI_INT, Other, 0, WORLD, None, &Both[1]);
  for (int Turn = 0; Turn < 2; ++Turn) {
    MPI_Startall(2, Both);
    // CHECK: [[@LINE+1]]: MPI_Pready_range calls=2
    MPI_Pready_range(0, 3, Both[0]);
    MPI_Waitall(2, Both, MPI_STATUSES_IGNORE);
  }
  MPI_Request_free(&Both[0]);
  MPI_Request_free(&Both[1]);
  // Rank 0 only receives, and rank 1 only sends.
  const int To = Rank ? 0 : MPI_PROC_NULL;
  const int From = Rank ? MPI_PROC_NULL : 1;
  // CHECK: [[@LINE+1]]: MPI_Isendrecv calls=1 bytes=20 received=1:1:20
  MPI_Isendrecv(Out, 5, MPI_INT, To, 1, In, 5, MPI_INT, From, 1, WORLD, Both);
  MPI_Wait(Both, MPI_STATUS_IGNORE);
  const MPI_Count Counts[] = {2, 2};
  const MPI_Aint At[] = {0, 4};
  // CHECK: [[@LINE+1]]: MPI_Alltoallv calls=1 bytes=16
  MPI_Alltoallv_c(Out, Counts, At, MPI_INT, In, Counts, At, MPI_INT, WORLD);
#endif
  return MPI_Finalize();
}
// NOLINTEND(clang-analyzer-optin.mpi.*)
