// A flight recorder's critical path has the work whose calls were too early to
// be kept.
// RUN: %enter && %cc %s -lOpenCL && env GPUINSTR_KEEP_LAST=1 ./a.out
// RUN: gpuinstr report --critical-path --top 0 | FileCheck %s
// CHECK: along the critical path
#include "opencl_setup.h"

#include <unistd.h>

int main(void) {
  const struct Setup S = setUp();
  cl_command_queue Queue = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_kernel Add =
      kernelOn(S, "add", clCreateBuffer(S.Context, 0, 4, NULL, NULL));
  cl_event Gate = clCreateUserEvent(S.Context, NULL);
  const size_t One = 1;
  MUST(clEnqueueNDRangeKernel(Queue, Add, 1, 0, &One, 0, 0, 0, 0));
  MUST(clFinish(Queue));
  for (int I = 0; I < 5000; ++I)
    // CHECK: flight_queued.c:[[@LINE+1]] add{{$}}
    MUST(clEnqueueNDRangeKernel(Queue, Add, 1, 0, &One, 0, 1, &Gate, 0));
  sleep(2);
  MUST(clSetUserEventStatus(Gate, CL_COMPLETE));
  MUST(clFinish(Queue));
  return 0;
}
