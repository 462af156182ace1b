// A range's row has the device work of the calls inside it, but not their
// numbers of calls or failures.
// RUN: %enter
// RUN: %cc %s -lOpenCL && ./a.out
// RUN: gpuinstr report --by range --format csv | cut -d, -f3,9,10,12 | FileCheck %s
// CHECK-DAG: {{^}}name,calls,failed,timed{{$}}
// CHECK-DAG: {{^}}reads,1,0,1{{$}}
#include "opencl_setup.h"

#include <gpuinstr.h>

int main(void) {
  const struct Setup S = setUp();
  cl_command_queue Queue = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_mem Buffer = clCreateBuffer(S.Context, 0, 4, NULL, NULL);
  int Value = 0;
  int Failures = 0;
  GPUINSTR_RANGE_PUSH("reads");
  for (size_t Offset = 0; Offset < 16; Offset += 4)
    Failures += clEnqueueReadBuffer(Queue, Buffer, CL_TRUE, Offset, 4, &Value,
                                    0, NULL, NULL) != CL_SUCCESS;
  GPUINSTR_RANGE_POP();
  return Failures != 3;
}
