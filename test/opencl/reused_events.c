// A wait for an event that no recorded call gave is not put down to an earlier
// call whose event had the same handle.
// RUN: %enter && %cc %s -lOpenCL && ./a.out
// RUN: gpuinstr export --format sqlite -o run.db
// RUN: %python %tools/query.py run.db %inputs/waits.sql | FileCheck %s
// CHECK-COUNT-40: waits for no recorded call
// CHECK-NOT: waits
#include "opencl_setup.h"

#include <gpuinstr.h>

int main(void) {
  const struct Setup S = setUp();
  cl_command_queue Queue = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_mem Buffer = clCreateBuffer(S.Context, 0, 4, NULL, NULL);
  cl_event Events[40];
  int Value = 0;
  for (int I = 0; I < 40; I += 2) {
    MUST(clEnqueueReadBuffer(Queue, Buffer, 1, 0, 4, &Value, 0, 0, Events + I));
    MUST(clEnqueueMarkerWithWaitList(Queue, 0, NULL, Events + I + 1));
  }
  MUST(clFinish(Queue));
  for (int I = 0; I < 40; ++I)
    MUST(clReleaseEvent(Events[I]));
  GPUINSTR_STOP();
  for (int I = 0; I < 40; ++I)
    MUST(clEnqueueReadBuffer(Queue, Buffer, 1, 0, 4, &Value, 0, 0, Events + I));
  GPUINSTR_START();
  return clWaitForEvents(40, Events);
}
