// Every kind of MPI call counts its bytes and peers, and gives the program what
// it would have given. Rank 0's figures are checked.
// REQUIRES: mpi, pocl
// RUN: %enter && mpicc%mpi_suffix -I%inputs %s -lOpenCL -o plain
// RUN: %mpicc -O2 -Wall -Wextra -Wno-stringop-overflow -Werror %s -lOpenCL
// RUN: %same %mpirun -n 3 ./plain ::: %mpirun -n 3 ./a.out | grep 'status 0'
// RUN: %job bytes failed buffer -- gpuinstr.out/*/rank-0.gpuinstr | FileCheck %s
// RUN: gpuinstr export --format chrome -o job.json 2>&1 | count 0
// RUN: grep '"ph":"f"' job.json | count 37
#include "opencl_setup.h"

#include <mpi.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.*): it knows only a few of these calls
static int Rank;
static int Left;
static int Right;
static int Out[64];
static int In[64];
#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static void blocking(void) {
  MPI_Status Got;
  MPI_Datatype Triple;
  MPI_Type_vector(3, 1, 2, MPI_INT, &Triple);
  MPI_Type_commit(&Triple);
  // CHECK: [[@LINE+1]]: MPI_Send bytes=24 failed=0 buffer=host sent=1:1:24
  MPI_Send(Out, 2, Triple, Right, 5, WORLD);
  // CHECK: [[@LINE+1]]: MPI_Recv bytes=24 {{.*}} received=2:1:24
  MPI_Recv(In, 64, MPI_INT, MPI_ANY_SOURCE, 5, WORLD, &Got);
  MUST(Got.MPI_SOURCE - Left);
  MPI_Type_free(&Triple);
  // CHECK: [[@LINE+1]]: MPI_Send bytes=0 failed=0 buffer=host{{$}}
  MPI_Send(Out, 2, MPI_INT, MPI_PROC_NULL, 0, WORLD);
  // CHECK: [[@LINE+1]]: MPI_Recv bytes=0 failed=0 buffer=host{{$}}
  MPI_Recv(In, 2, MPI_INT, MPI_PROC_NULL, 0, WORLD, IGNORE);
  // CHECK: [[@LINE+1]]: MPI_Sendrecv_replace bytes=16 {{.*}} sent=1:1:8 received=2:1:8
  MPI_Sendrecv_replace(In, 2, MPI_INT, Right, 0, Left, 0, WORLD, IGNORE);
  MPI_Message Found;
  MPI_Send(Out, 3, MPI_INT, Right, 6, WORLD);
  // CHECK: [[@LINE+1]]: MPI_Mprobe bytes=None {{.*}} received=2:1:12
  MPI_Mprobe(Left, 6, WORLD, &Found, IGNORE);
  // CHECK: [[@LINE+1]]: MPI_Mrecv bytes=12 failed=0 buffer=host{{$}}
  MPI_Mrecv(In, 64, MPI_INT, &Found, IGNORE);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  // CHECK: [[@LINE+1]]: MPI_Send bytes=0 failed=1 buffer=host{{$}}
  MUST(!MPI_Send(Out, 1, MPI_DATATYPE_NULL, Right, 0, WORLD));
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

static void nonblocking(void) {
  MPI_Request Both[2];
  int Which[2];
  for (int Way = 0; Way < 4; ++Way) {
    // CHECK: [[@LINE+1]]: MPI_Isend bytes=16 {{.*}} sent=1:4:16
    MPI_Isend(Out, 1, MPI_INT, Right, 1, WORLD, &Both[0]);
    // CHECK: [[@LINE+1]]: MPI_Irecv bytes=16 {{.*}} received=2:4:16
    MPI_Irecv(In, 64, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &Both[1]);
    for (int Done = 0, Count = 0; Done < 2; Done += Count)
      if (Way == 0)
        Count = 2 + MPI_Waitall(2, Both, MPI_STATUSES_IGNORE);
      else if (Way == 1)
        Count = 1 + MPI_Waitany(2, Both, Which, IGNORE);
      else if (Way == 2)
        MPI_Testsome(2, Both, &Count, Which, MPI_STATUSES_IGNORE);
      else
        MPI_Test(&Both[Done], &Count, IGNORE);
  }
  // CHECK: [[@LINE+1]]: MPI_Irecv bytes=0 failed=0 buffer=host{{$}}
  MPI_Irecv(In, 1, MPI_INT, Left, 99, WORLD, Both);
  MPI_Cancel(Both);
  MPI_Wait(Both, IGNORE);
  // CHECK: [[@LINE+1]]: MPI_Irecv bytes=0 failed=0 buffer=host{{$}}
  MPI_Irecv(In, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, Both);
  MPI_Wait(Both, IGNORE);
  // CHECK: [[@LINE+1]]: MPI_Send_init bytes=40 {{.*}} sent=1:2:40
  MPI_Send_init(Out, 5, MPI_INT, Right, 2, WORLD, &Both[0]);
  // CHECK: [[@LINE+1]]: MPI_Recv_init bytes=40 {{.*}} received=2:2:40
  MPI_Recv_init(In, 64, MPI_INT, Left, 2, WORLD, &Both[1]);
  for (int Turn = 0; Turn < 3; ++Turn) {
    if (Turn < 2)
      MPI_Startall(2, Both);
    MPI_Waitall(2, Both, MPI_STATUSES_IGNORE);
  }
  MPI_Request_free(&Both[0]);
  MPI_Request_free(&Both[1]);
}

// Arguments that do not count are left invalid.
static void collectives(void) {
  const int Counts[] = {1, 2, 3};
  const int Places[] = {0, 4, 8};
  const int Same[] = {2, 2, 2};
  MPI_Datatype None = MPI_DATATYPE_NULL;
  // CHECK: [[@LINE+1]]: MPI_Bcast bytes=28
  MPI_Bcast(Out, 7, MPI_INT, 1, WORLD);
  // CHECK: [[@LINE+2]]: MPI_Gather bytes=8
  if (Rank == 0)
    MPI_Gather(MPI_IN_PLACE, 9, None, In, 2, MPI_INT, 0, WORLD);
  else
    MPI_Gather(Out, 2, MPI_INT, NULL, 9, None, 0, WORLD);
  // CHECK: [[@LINE+2]]: MPI_Scatterv bytes=4
  if (Rank == 0)
    MPI_Scatterv(Out, Counts, Places, MPI_INT, MPI_IN_PLACE, 9, None, 0, WORLD);
  else
    MPI_Scatterv(NULL, NULL, NULL, None, In, Rank + 1, MPI_INT, 0, WORLD);
  // CHECK: [[@LINE+1]]: MPI_Allgatherv bytes=4
  MPI_Allgatherv(MPI_IN_PLACE, 9, None, In, Counts, Places, MPI_INT, WORLD);
  // CHECK: [[@LINE+1]]: MPI_Alltoall bytes=12
  MPI_Alltoall(MPI_IN_PLACE, 9, None, In, 1, MPI_INT, WORLD);
  // CHECK: [[@LINE+1]]: MPI_Alltoallv bytes=24
  MPI_Alltoallv(Out, Same, Places, MPI_INT, In, Same, Places, MPI_INT, WORLD);
  MPI_Request Sum;
  // CHECK: [[@LINE+1]]: MPI_Iallreduce bytes=12
  MPI_Iallreduce(Out, In, 3, MPI_INT, MPI_SUM, WORLD, &Sum);
  MPI_Wait(&Sum, IGNORE);
}

// Peers are the world's ranks.
static void communicators(void) {
  MPI_Comm Part;
  MPI_Comm Across;
  MPI_Comm_split(WORLD, 0, -Rank, &Part);
  // CHECK: [[@LINE+1]]: MPI_Sendrecv_replace {{.*}} sent=1:1:4 received=2:1:4
  MPI_Sendrecv_replace(In, 1, MPI_INT, 2 - Right, 0, 2 - Left, 0, Part, IGNORE);
  MPI_Comm_free(&Part);
  MPI_Comm_split(WORLD, MPI_UNDEFINED, 0, &Part);
  MPI_Comm_split(WORLD, Rank > 0, 0, &Part);
  MPI_Intercomm_create(Part, 0, WORLD, Rank == 0, 7, &Across);
  // CHECK: [[@LINE+2]]: MPI_Sendrecv_replace {{.*}} sent=1:1:4 sent=2:1:4 received=1:1:4
  for (int Peer = 0; Peer < (Rank ? 1 : 2); ++Peer)
    MPI_Sendrecv_replace(In, 1, MPI_INT, Peer, 0, Peer, 0, Across, IGNORE);
  MPI_Bcast(Out, 1, MPI_INT, Rank ? 0 : MPI_ROOT, Across);
  MPI_Comm_free(&Across);
  MPI_Comm_free(&Part);
}

// Copies of one communicator are told apart, however they were made.
static void copies(void) {
  MPI_Comm Copies[4];
  MPI_Request Pending[2];
  MPI_Comm_idup(WORLD, &Copies[0], &Pending[0]);
  MPI_Comm_idup(WORLD, &Copies[1], &Pending[1]);
  MPI_Waitall(2, Pending, MPI_STATUSES_IGNORE);
  PMPI_Comm_dup(WORLD, &Copies[2]);
  PMPI_Comm_dup(WORLD, &Copies[3]);
  for (int I = 0; I < 4; ++I) {
    MPI_Barrier(Copies[I]);
    usleep(20000);
  }
  // CHECK: [[@LINE+1]]: MPI_Irecv {{.*}} received=2:1:4
  MPI_Irecv(In, 1, MPI_INT, Left, 0, Copies[0], Pending);
  MPI_Send(Out, 1, MPI_INT, Right, 0, Copies[0]);
  for (int I = 0; I < 4; ++I)
    MPI_Comm_free(&Copies[I]);
  MPI_Wait(Pending, IGNORE);
}

static void deviceBuffer(void) {
  const struct Setup Made = setUp();
  int *Shared = clSVMAlloc(Made.Context, CL_MEM_READ_WRITE, 64, 0);
  // CHECK: [[@LINE+1]]: MPI_Bcast bytes=4 failed=0 buffer=device
  MPI_Bcast(Shared + 15, 1, MPI_INT, 0, WORLD);
  // A handle lies in the heap, and its size is not that of what lies there.
  clCreateBuffer(Made.Context, 0, 1 << 26, NULL, NULL);
  int *Heap = calloc(1, 1 << 16);
  // CHECK: [[@LINE+1]]: MPI_Bcast bytes=4 failed=0 buffer=host
  MPI_Bcast(Heap, 1, MPI_INT, 0, WORLD);
  free(Heap);
}

int main(void) {
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(WORLD, &Rank);
  Left = (Rank + 2) % 3;
  Right = (Rank + 1) % 3;
  for (int I = 0; I < 64; ++I)
    Out[I] = I * 3 + Rank;
  blocking();
  nonblocking();
  collectives();
  communicators();
  copies();
  deviceBuffer();
  for (int I = 0; Rank == 0 && I < 12; ++I)
    printf("%d\n", In[I]);
  return MPI_Finalize();
}
// NOLINTEND(clang-analyzer-optin.mpi.*)
