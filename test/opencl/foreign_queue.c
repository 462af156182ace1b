// A queue made by code without probes cannot be timed, and the report says so.
// RUN: %enter
// RUN: gcc -I%inputs -DPLAIN -c %s -o plain.o
// RUN: %cc %s plain.o -lOpenCL && ./a.out && %rows | FileCheck %s
// RUN: gpuinstr report | FileCheck %s --check-prefix=TEXT
// CHECK: lost=0 untimed=1
// TEXT: GPU busy - no device work was timed
// TEXT: Note: 1 call that gave the device work has no device time
#include "opencl_setup.h"

cl_command_queue makeQueue(struct Setup S);

#ifdef PLAIN
cl_command_queue makeQueue(struct Setup S) {
  return clCreateCommandQueue(S.Context, S.Device, 0, NULL);
}
#else
int main(void) {
  const struct Setup S = setUp();
  int Value = 0;
  cl_mem Buffer = clCreateBuffer(S.Context, 0, 4, NULL, NULL);
  // CHECK: foreign_queue.c:[[@LINE+1]] copy clEnqueueReadBuffer DtoH calls=1 failed=0 timed=0 bytes=4
  return clEnqueueReadBuffer(makeQueue(S), Buffer, 1, 0, 4, &Value, 0, 0, 0);
}
#endif
// CHECK: note: an OpenCL queue was made without profiling
