// A command that overtakes hundreds of others is in the file as soon as the
// wait for it returns.
// REQUIRES: pocl
// RUN: %enter && %cc %s -lOpenCL && ./a.out && %rows | FileCheck %s
#include "opencl_setup.h"

#include <unistd.h>

int main(void) {
  const struct Setup S = setUp();
  const size_t One = 1;
  int Value = 0;
  cl_command_queue Q = clCreateCommandQueue(
      S.Context, S.Device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  cl_mem Free = clCreateBuffer(S.Context, 0, 4, NULL, NULL);
  cl_kernel Held = kernelOn(S, "add", clCreateBuffer(S.Context, 0, 4, 0, 0));
  cl_kernel Add = kernelOn(S, "add", Free);
  cl_event Never = clCreateUserEvent(S.Context, NULL);
  cl_event Done = NULL;
  for (int I = 0; I < 300; ++I)
    // CHECK: out_of_order.c:[[@LINE+1]] kernel {{.*}} calls=300 failed=0 timed=0
    MUST(clEnqueueNDRangeKernel(Q, Held, 1, 0, &One, 0, 1, &Never, NULL));
  for (int I = 0; I < 1000; ++I) {
    cl_event Added = NULL;
    // Those that only another command waited for follow in batches.
    // CHECK: out_of_order.c:[[@LINE+1]] kernel {{.*}} calls=1000 failed=0 timed={{[6-9][0-9][0-9]|1000}}
    MUST(clEnqueueNDRangeKernel(Q, Add, 1, 0, &One, 0, 0, NULL, &Added));
    // CHECK: out_of_order.c:[[@LINE+2]] copy {{.*}} calls=1000 failed=0 timed=1000
    MUST(
        clEnqueueReadBuffer(Q, Free, CL_FALSE, 0, 4, &Value, 1, &Added, &Done));
    MUST(clWaitForEvents(1, &Done));
  }
  // CHECK: unfinished: {{.*}} launches=300
  _exit(0);
}
