/* Launches three kinds of kernel, each from its own line, and prints each
 * line's true device time. The argument is the seed. */
#include "opencl_setup.h"

enum { Kinds = 3, Rounds = 5000, RoundsBetweenWaits = 10, UsualTurns = 10000 };

static cl_event Events[Kinds][Rounds];

static cl_kernel turning(cl_kernel Spin, int Turns) {
  MUST(clSetKernelArg(Spin, 1, sizeof Turns, &Turns));
  return Spin;
}

static cl_ulong timeOf(cl_event Event, cl_profiling_info Which) {
  cl_ulong Ns = 0;
  MUST(clGetEventProfilingInfo(Event, Which, sizeof Ns, &Ns, NULL));
  return Ns;
}

int main(int Count, char **Words) {
  unsigned Seed = Count > 1 ? (unsigned)atoi(Words[1]) : 0;
  const struct Setup Made = setUp();
  cl_command_queue Queue = clCreateCommandQueue(
      Made.Context, Made.Device, CL_QUEUE_PROFILING_ENABLE, NULL);
  cl_kernel Spin =
      kernelOn(Made, "spin", clCreateBuffer(Made.Context, 0, 4, NULL, NULL));
  for (int I = 0; I < Rounds; ++I) {
    const int Even = rand_r(&Seed) % (2 * UsualTurns);
    const int Skewed = rand_r(&Seed) % 20 ? UsualTurns / 2 : 10 * UsualTurns;
    MUST(clEnqueueTask(Queue, turning(Spin, UsualTurns), 0, 0, &Events[0][I]));
    MUST(clEnqueueTask(Queue, turning(Spin, Even), 0, 0, &Events[1][I]));
    MUST(clEnqueueTask(Queue, turning(Spin, Skewed), 0, 0, &Events[2][I]));
    if ((I + 1) % RoundsBetweenWaits == 0)
      MUST(clFinish(Queue));
  }
  for (int Kind = 0; Kind < Kinds; ++Kind) {
    cl_ulong Ns = 0;
    for (int I = 0; I < Rounds; ++I)
      Ns += timeOf(Events[Kind][I], CL_PROFILING_COMMAND_END) -
            timeOf(Events[Kind][I], CL_PROFILING_COMMAND_START);
    printf("%llu\n", (unsigned long long)Ns);
  }
  return 0;
}
