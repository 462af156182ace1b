// In each phase another rank is late, and the critical path goes through it.
// REQUIRES: mpi
// RUN: %enter && %mpicc %s && %mpirun -n 3 ./a.out
// RUN: %python %tools/critical_path.py | FileCheck %s
#include <mpi.h>
#include <unistd.h>

static int Rank;

static void workOn(int LateRank) {
  if (Rank == LateRank)
    usleep(600000);
}

int main(void) {
  int Value = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Barrier(MPI_COMM_WORLD);
  workOn(1);
  // CHECK-DAG: host until=[[@LINE+1]] ms={{[5-9][0-9][0-9]|[0-9]{4,}$}}
  MPI_Allreduce(MPI_IN_PLACE, &Value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  workOn(2);
  if (Rank == 2)
    // CHECK-DAG: host until=[[@LINE+1]] ms={{[5-9][0-9][0-9]|[0-9]{4,}$}}
    MPI_Send(&Value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  if (Rank == 0)
    MPI_Recv(&Value, 1, MPI_INT, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  workOn(0);
  // CHECK-DAG: .c:[[@LINE-2]] host until=[[@LINE+1]] ms={{[5-9][0-9][0-9]|[0-9]{4,}$}}
  return MPI_Finalize();
}
