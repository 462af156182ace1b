#include <mpi.h>

int main(void) {
  int Rank = 0;
  int Values[2] = {0};
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  if (Rank == 0)
    MPI_Send(Values, 2, MPI_INT, 1, 0, MPI_COMM_WORLD);
  else
    MPI_Recv(Values, 2, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
