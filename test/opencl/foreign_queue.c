// The loader cannot load a static runtime. Hooks are then set at the first
// probed queue, and the report says what came too early for them.
// UNSUPPORTED: sanitizer
// RUN: %enter
// RUN: gcc -I%inputs -DPLAIN -c %s -o plain.o
// RUN: gpuinstr-cc --static-runtime gcc -I%inputs %s plain.o -lOpenCL && ./a.out
// RUN: %rows | FileCheck %s
// RUN: gpuinstr report | FileCheck %s --check-prefix=TEXT
// CHECK: lost=0 untimed=1
// TEXT: Incomplete: 1 call that gave the device work has no device time
// TEXT: Incomplete: an OpenCL queue was made without profiling
// TEXT: Wall time

// Under `gpuinstr run`, the loader reaches that runtime too.
// RUN: gpuinstr run -- ./a.out && %rows | FileCheck %s --check-prefix=WHOLE
// WHOLE: lost=0 untimed=0
// WHOLE-NOT: note:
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
  MUST(clEnqueueReadBuffer(makeQueue(S), Buffer, 1, 0, 4, &Value, 0, 0, 0));
  // CHECK: foreign_queue.c:[[@LINE+1]] copy clEnqueueReadBuffer DtoH calls=1 failed=0 timed=1 bytes=4
  return clEnqueueReadBuffer(makeQueue(S), Buffer, 1, 0, 4, &Value, 0, 0, 0);
}
#endif
// CHECK: note: an OpenCL queue was made without profiling
// CHECK: note: OpenCL calls without a probe are recorded only from the first probed queue on
