/* Each rank runs a kernel and passes its result on, ten times. The argument
 * plants a fault: "kernel" slows rank 2's kernel, "host" holds rank 1 up, and
 * "kill" kills rank 3. */
#include "opencl_setup.h"

#include <mpi.h>
#include <signal.h>
#include <unistd.h>

enum { Steps = 10, Count = 256 };

int main(int Argc, char **Argv) {
  const char *Fault = Argc > 1 ? Argv[1] : "";
  int Rank = 0;
  int Size = 0;
  int Out[Count] = {0};
  int In[Count] = {0};
  int Sum = 0;
  MPI_Init(&Argc, &Argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Size);
  const struct Setup Made = setUp();
  cl_command_queue Queue =
      clCreateCommandQueue(Made.Context, Made.Device, 0, NULL);
  cl_mem Buffer =
      clCreateBuffer(Made.Context, CL_MEM_COPY_HOST_PTR, sizeof Out, Out, NULL);
  cl_kernel Spin = kernelOn(Made, "spin", Buffer);
  const int Turns = Rank == 2 && !strcmp(Fault, "kernel") ? 60000000 : 1;
  const size_t One = 1;
  MUST(clSetKernelArg(Spin, 1, sizeof Turns, &Turns));
  for (int Step = 0; Step < Steps; ++Step) {
    for (int Launch = 0; Launch <= (Turns > 1 ? 0 : Rank); ++Launch)
      MUST(clEnqueueNDRangeKernel(Queue, Spin, 1, 0, &One, 0, 0, 0, 0));
    MUST(clEnqueueReadBuffer(Queue, Buffer, 1, 0, 4, Out, 0, 0, 0));
    if (Rank == 1 && !strcmp(Fault, "host"))
      usleep(300000);
    if (Rank == 3 && Step == 5 && !strcmp(Fault, "kill")) {
      usleep(500000);
      raise(SIGKILL);
    }
    MPI_Request Request;
    const int Left = (Rank + Size - 1) % Size;
    const int Right = (Rank + 1) % Size;
    MPI_Irecv(In, Count, MPI_INT, Left, Step, MPI_COMM_WORLD, &Request);
    MPI_Send(Out, Rank + 1, MPI_INT, Right, Step, MPI_COMM_WORLD);
    MPI_Wait(&Request, MPI_STATUS_IGNORE);
    MPI_Allreduce(In, &Sum, 1, MPI_INT, MPI_BOR, MPI_COMM_WORLD);
  }
  clReleaseMemObject(Buffer);
  if (Rank == 0)
    printf("%d\n", Sum);
  MPI_Finalize();
  return 0;
}
