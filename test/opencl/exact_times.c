// A row's figures agree with the times that the program reads from its own
// events, and no work starts before its call.
// NVIDIA's "queued" times align its clock only to some microseconds.
// REQUIRES: pocl
// RUN: %enter && %cc %s -lOpenCL && ./a.out > own.txt
// RUN: gpuinstr report --events --calls --format json | %python %tools/exact_times.py own.txt

// Light mode weighs each sample by the calls that it stands for.
// RUN: env GPUINSTR_MODE=light ./a.out many > own.txt
// RUN: gpuinstr report --format json | %python %tools/exact_times.py own.txt
#include "opencl_setup.h"

int main(int Count, char **Words) {
  const struct Setup S = setUp();
  cl_command_queue Queue = clCreateCommandQueue(
      S.Context, S.Device, CL_QUEUE_PROFILING_ENABLE, NULL);
  cl_kernel Spin = kernelOn(S, "spin", clCreateBuffer(S.Context, 0, 4, 0, 0));
  const int Turns[] = {20000, 10, 400000, 20000, 20000};
  const int Launches = Count > 1 ? 3000 : 5;
  (void)Words;
  for (int I = 0; I < Launches; ++I) {
    cl_event Done = NULL;
    cl_ulong Start = 0;
    cl_ulong End = 0;
    MUST(clSetKernelArg(Spin, 1, sizeof *Turns, &Turns[Count > 1 ? 1 : I]));
    MUST(clEnqueueTask(Queue, Spin, 0, NULL, &Done));
    MUST(clWaitForEvents(1, &Done));
    MUST(clGetEventProfilingInfo(Done, CL_PROFILING_COMMAND_START, sizeof Start,
                                 &Start, NULL));
    MUST(clGetEventProfilingInfo(Done, CL_PROFILING_COMMAND_END, sizeof End,
                                 &End, NULL));
    MUST(clReleaseEvent(Done));
    printf("%llu\n", (unsigned long long)(End - Start));
  }
  return 0;
}
