// TAU's exports have TAU's groups, and the sizes of messages and copies.
// REQUIRES: mpi, pocl
// RUN: %enter && %mpicc %s -lOpenCL
// RUN: env GPUINSTR_OUTPUT=traced %mpirun -n 2 ./a.out
// RUN: gpuinstr export --format tau -o tau traced 2>&1 | count 0
// RUN: cat tau/profile.0.0.{0,1} tau/profile.1.0.0 | FileCheck %s --implicit-check-not='From Means'
// CHECK: "MPI_Send [{{.*}} GROUP="MPI|TAU_GPU_API"
// CHECK: "clEnqueueWriteBuffer [{{.*}} GROUP="TAU_GPU_MEMORY_COPY|TAU_GPU_API"
// CHECK: 4 userevents
// CHECK: "Message size for all-reduce" 3 12 4 8 224
// CHECK-NEXT: "Message size for broadcast" 1 5 5 5 25
// CHECK-NEXT: "Message size sent to all nodes" 3 300 100 200 140000
// CHECK-NEXT: "Message size sent to node 1" 3 300 100 200 140000
// CHECK: "Bytes copied from Host to Device" 3 30 10 20 1400
// CHECK: "Message size received from all nodes" 3 300 100 200 140000
//
// Totals alone cannot give the spread, and the export says so.
// RUN: env GPUINSTR_MODE=profile GPUINSTR_OUTPUT=totals %mpirun -n 2 ./a.out
// RUN: gpuinstr export --format tau -o tau totals 2>&1 | grep "note: .*each line's mean size"
// RUN: FileCheck %s --check-prefix=MEANS < tau/profile.0.0.0
// MEANS: Events From Means</name><value>Message size for all-reduce; Message size sent to all nodes; Message size sent to node 1<
// MEANS: "Message size sent to all nodes" 3 200 200 200 120000
//
// RUN: %if readers %{ %readers %tools/read_exports.py traced tau-trace | grep 'and 3 messages' %}
// RUN: gpuinstr export --format tau-trace -o trace traced 2>&1 | count 0
// RUN: grep -F ' MPI 0 "MPI_Send [{' trace/tau.edf && grep -F '"Message size for all-reduce" TriggerValue' trace/tau.edf
//
// RUN: env GPUINSTR_OUTPUT=large %mpirun -n 2 ./a.out large
// RUN: gpuinstr export --format tau-trace -o trace large 2>&1 | FileCheck %s --check-prefix=LARGE
// RUN: FileCheck %s --check-prefix=LARGE < trace/tau.edf
// LARGE: note: TAU's arrows cannot hold sizes of 32 MiB or more
// LARGE-NEXT: note: TAU's arrows keep only the low 16 bits of a tag
// RUN: %if readers %{ %readers %tools/read_exports.py large tau-trace | grep 'and 4 messages' %}
#include "opencl_setup.h"

#include <mpi.h>

static char Data[32 << 20];

static void pass(int Rank, int Bytes, int Tag) {
  if (Rank == 0) {
    MPI_Send(Data, Bytes, MPI_CHAR, 1, Tag, MPI_COMM_WORLD);
    return;
  }
  MPI_Request Request;
  MPI_Irecv(Data, sizeof Data, MPI_CHAR, 0, Tag, MPI_COMM_WORLD, &Request);
  MPI_Wait(&Request, MPI_STATUS_IGNORE);
}

int main(int Argc, char **Argv) {
  int Rank = 0;
  MPI_Init(&Argc, &Argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  const struct Setup Made = setUp();
  cl_command_queue Queue =
      clCreateCommandQueue(Made.Context, Made.Device, 0, NULL);
  cl_mem Buffer = clCreateBuffer(Made.Context, 0, 30, NULL, NULL);
  for (int Step = 1; Step <= 3; ++Step) {
    const size_t Bytes = (size_t)Step * 10;
    MUST(clEnqueueWriteBuffer(Queue, Buffer, 1, 0, Bytes, Data, 0, 0, 0));
    pass(Rank, Step * 100, Step * 1000);
    MPI_Allreduce(Data, Data + 64, Step * 4, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
  }
  MPI_Bcast(Data, 5, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (Argc > 1)
    pass(Rank, sizeof Data, 70000);
  return MPI_Finalize();
}
