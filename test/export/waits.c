// The database says which call waited for which, and which calls block.
// REQUIRES: sqlite3
// RUN: %enter
// RUN: %cc %s -lOpenCL && ./a.out && gpuinstr export --format sqlite -o run.db
// RUN: sqlite3 run.db < %inputs/waits.sql | FileCheck %s
// RUN: sqlite3 run.db 'SELECT DISTINCT api, blocks, waits_recorded FROM operations \
// RUN:   WHERE kind IN ('"'copy', 'sync'"') ORDER BY 1' | FileCheck %s --check-prefix=BLOCKS
// BLOCKS:      clEnqueueReadBuffer|1|1
// BLOCKS-NEXT: clEnqueueWriteBuffer|0|1
// BLOCKS-NEXT: clWaitForEvents|1|1
#include "opencl_setup.h"

int main(void) {
  const struct Setup S = setUp();
  cl_command_queue In = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_command_queue Work = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_mem Data = clCreateBuffer(S.Context, 0, 4, NULL, NULL);
  cl_kernel Add = kernelOn(S, "add", Data);
  const size_t One = 1;
  int Value = 0;
  cl_event Both[2] = {NULL, clCreateUserEvent(S.Context, NULL)};
  cl_event Last = NULL;
  MUST(clSetUserEventStatus(Both[1], CL_COMPLETE));
  MUST(clEnqueueWriteBuffer(In, Data, 0, 0, 4, &Value, 0, NULL, &Both[0]));
  // CHECK-NOT: waits
  // CHECK: line [[@LINE+2]] waits for no recorded call
  // CHECK-NEXT: line [[@LINE+1]] waits for line [[@LINE-3]]
  MUST(clEnqueueNDRangeKernel(Work, Add, 1, 0, &One, 0, 2, Both, &Last));
  // CHECK-NEXT: line [[@LINE+1]] waits for line [[@LINE-1]]
  MUST(clEnqueueNDRangeKernel(In, Add, 1, 0, &One, 0, 1, &Last, &Both[0]));
  // CHECK-NEXT: line [[@LINE+1]] waits for line [[@LINE-1]]
  MUST(clWaitForEvents(1, Both));
  // CHECK-NOT: waits
  MUST(clEnqueueReadBuffer(Work, Data, 1, 0, 4, &Value, 0, NULL, NULL));
  return Value != 2;
}
