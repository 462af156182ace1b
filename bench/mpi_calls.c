/* Times MPI calls that are probed, beside their PMPI twins, which are not. One
 * rank talks to itself, so that the calls themselves are short and steady. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.*): it does not know PMPI
enum { Calls = 20000, Rounds = 41 };
static int Out[4];
static int In[4];
static MPI_Request Both[2];
#define WORLD MPI_COMM_WORLD

#define BARRIER(MPI) MPI##_Barrier(WORLD)
#define ALLREDUCE(MPI) MPI##_Allreduce(Out, In, 4, MPI_INT, MPI_SUM, WORLD)
#define SEND_RECV(MPI)                                                         \
  PMPI_Isend(Out, 4, MPI_INT, 0, 1, WORLD, Both);                              \
  MPI##_Recv(In, 4, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);                  \
  PMPI_Wait(Both, MPI_STATUS_IGNORE);                                          \
  PMPI_Irecv(In, 4, MPI_INT, 0, 1, WORLD, Both);                               \
  MPI##_Send(Out, 4, MPI_INT, 0, 1, WORLD);                                    \
  PMPI_Wait(Both, MPI_STATUS_IGNORE)
#define NONBLOCKING(MPI)                                                       \
  MPI##_Irecv(In, 4, MPI_INT, 0, 1, WORLD, &Both[0]);                          \
  MPI##_Isend(Out, 4, MPI_INT, 0, 1, WORLD, &Both[1]);                         \
  MPI##_Waitall(2, Both, MPI_STATUSES_IGNORE)

static int inOrder(const void *First, const void *Second) {
  const double A = *(const double *)First;
  const double B = *(const double *)Second;
  return (A > B) - (A < B);
}

static void show(const char *Name, double *Plain, double *Added) {
  qsort(Plain, Rounds, sizeof *Plain, inOrder);
  qsort(Added, Rounds, sizeof *Added, inOrder);
  printf("%-22s plain %5.0f ns, added %4.0f (quartiles %.0f, %.0f): %.2fx\n",
         Name, Plain[Rounds / 2], Added[Rounds / 2], Added[Rounds / 4],
         Added[Rounds * 3 / 4], 1 + Added[Rounds / 2] / Plain[Rounds / 2]);
}

#define COMPARE(Name, Probes, Body)                                            \
  for (int Round = 0; Round < Rounds; ++Round) {                               \
    const double Start = MPI_Wtime();                                          \
    for (int I = 0; I < Calls; ++I) {                                          \
      Body(PMPI);                                                              \
    }                                                                          \
    const double Middle = MPI_Wtime();                                         \
    for (int I = 0; I < Calls; ++I) {                                          \
      Body(MPI);                                                               \
    }                                                                          \
    Plain[Round] = (Middle - Start) * 1e9 / Calls / (Probes);                  \
    Added[Round] =                                                             \
        (MPI_Wtime() - Middle) * 1e9 / Calls / (Probes) - Plain[Round];        \
  }                                                                            \
  show(Name, Plain, Added)

int main(void) {
  double Plain[Rounds];
  double Added[Rounds];
  MPI_Init(NULL, NULL);
  COMPARE("Barrier", 1, BARRIER);
  COMPARE("Allreduce", 1, ALLREDUCE);
  COMPARE("Send, Recv", 2, SEND_RECV);
  COMPARE("Irecv, Isend, Waitall", 3, NONBLOCKING);
  return MPI_Finalize();
}
// NOLINTEND(clang-analyzer-optin.mpi.*)
