/* In each step every rank passes a number to each neighbour. The arguments are
 * the steps, and the microseconds of work before each message. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

int main(int Argc, char **Argv) {
  const int Steps = Argc > 1 ? atoi(Argv[1]) : 3;
  const int Pause = Argc > 2 ? atoi(Argv[2]) : 0;
  int Rank = 0;
  int Size = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Size);
  for (int Turn = 0; Turn < 2 * Steps; ++Turn) {
    const int To = (Rank + (Turn % 2 ? 1 : Size - 1)) % Size;
    const int From = (Rank + (Turn % 2 ? Size - 1 : 1)) % Size;
    int Got = 0;
    usleep(Pause);
    MPI_Sendrecv(&Turn, 1, MPI_INT, To, 0, &Got, 1, MPI_INT, From, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return MPI_Finalize();
}
