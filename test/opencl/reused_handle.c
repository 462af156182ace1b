// A queue that code without probes makes is never taken for an earlier one
// whose flag was hidden. If a call through a pointer may have been missed, as
// with a static runtime, the report says so.
// RUN: %enter
// RUN: gcc -I%inputs -DPLAIN -c %s -o plain.o
// RUN: %cc %s plain.o -lOpenCL && ./a.out && %rows | FileCheck %s --implicit-check-not=note:
// RUN: %if !sanitizer %{ gpuinstr-cc --static-runtime gcc -I%inputs %s plain.o -lOpenCL && ./a.out %}
// RUN: %if !sanitizer %{ %rows | FileCheck %s --check-prefix=STATIC %}
#include "opencl_setup.h"

cl_command_queue makeProfilingQueue(struct Setup S);

#ifdef PLAIN
cl_command_queue makeProfilingQueue(struct Setup S) {
  return clCreateCommandQueue(S.Context, S.Device, CL_QUEUE_PROFILING_ENABLE,
                              0);
}
#else
int main(void) {
  const struct Setup S = setUp();
  for (int Round = 0; Round < 20; ++Round) {
    cl_command_queue Q = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
    cl_uint References = 0;
    cl_event Done = NULL;
    cl_ulong End = 0;
    // STATIC: note: the program takes the address of clEnqueueMarker at {{.*}}reused_handle.c:[[@LINE+1]]
    cl_int (*const Mark)(cl_command_queue, cl_event *) = clEnqueueMarker;
    MUST(clGetCommandQueueInfo(Q, CL_QUEUE_REFERENCE_COUNT, 4, &References, 0));
    MUST((cl_int)References - 1);
    MUST(clReleaseCommandQueue(Q));
    Q = makeProfilingQueue(S);
    // CHECK: reused_handle.c:[[@LINE+1]] event clEnqueueMarker calls=20
    MUST(Mark(Q, &Done));
    MUST(clWaitForEvents(1, &Done));
    MUST(
        clGetEventProfilingInfo(Done, CL_PROFILING_COMMAND_END, 8, &End, NULL));
    MUST(clReleaseEvent(Done));
    MUST(clReleaseCommandQueue(Q));
  }
  return 0;
}
#endif
