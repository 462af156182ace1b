// A C99 program behaves as the plain one does, with exact counts and bytes.
// RUN: %enter
// RUN: gcc -std=c99 -Wall -Wextra -Werror -pedantic -I%inputs %s -lOpenCL -o plain
// RUN: %cc -std=c99 -Wall -Wextra -Werror -pedantic %s -lOpenCL
// RUN: %same ./plain ::: ./a.out | FileCheck %s --check-prefix=OUT
// RUN: %rows | FileCheck %s
// RUN: %rows grid block global_size | FileCheck %s --check-prefix=SHAPE
// RUN: env GPUINSTR_MODE=profile ./a.out || %rows | FileCheck %s
// OUT: first 7, bad read -30
// OUT-NEXT: status 3
#include "opencl_setup.h"

// CHECK: lost=0 untimed=0 complete=true
int main(void) {
  static int Data[1024];
  const size_t Items[2] = {256, 4};
  const size_t Group[2] = {32, 2};
  const size_t Origin[3] = {0, 0, 0};
  const size_t Box[3] = {16, 4, 2};
  const int Zero = 0;
  const struct Setup S = setUp();
  // CHECK-NEXT: counts.c:[[@LINE+1]] stream clCreateCommandQueue calls=1 failed=0 timed=0 bytes=null
  cl_command_queue Q = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  // CHECK-NEXT: counts.c:[[@LINE+1]] alloc clCreateBuffer calls=1 failed=0 timed=0 bytes=4096
  cl_mem A = clCreateBuffer(S.Context, 0, sizeof Data, NULL, NULL);
  // CHECK-NEXT: counts.c:[[@LINE+1]] alloc clCreateBuffer calls=1 failed=0 timed=0 bytes=2048
  cl_mem B = clCreateBuffer(S.Context, 0, 2048, NULL, NULL);
  cl_kernel Add = kernelOn(S, "add", A);
  cl_event Done = NULL;
  cl_int Bad = 0;

  // CHECK-NEXT: counts.c:[[@LINE+1]] alloc clCreateBuffer calls=1 failed=1 timed=0 bytes=0
  clCreateBuffer(S.Context, 0, 0, NULL, NULL);
  // CHECK-NEXT: counts.c:[[@LINE+1]] memset clEnqueueFillBuffer calls=1 failed=0 timed=1 bytes=2048
  MUST(clEnqueueFillBuffer(Q, B, &Zero, 4, 0, 2048, 0, NULL, NULL));
  for (int I = 0; I < 3; ++I)
    // CHECK-NEXT: counts.c:[[@LINE+1]] copy clEnqueueWriteBuffer HtoD calls=3 failed=0 timed=3 bytes=12288
    MUST(clEnqueueWriteBuffer(Q, A, CL_FALSE, 0, 4096, Data, 0, NULL, NULL));
  for (int I = 0; I < 7; ++I)
    // CHECK-NEXT: counts.c:[[@LINE+2]] kernel clEnqueueNDRangeKernel add calls=7 failed=0 timed=7 bytes=null
    // SHAPE: counts.c:[[@LINE+1]] {{.*}} grid=null block=null global_size=256x1x1
    MUST(clEnqueueNDRangeKernel(Q, Add, 1, NULL, Items, NULL, 0, NULL, NULL));
  // CHECK-NEXT: counts.c:[[@LINE+1]] copy clEnqueueCopyBuffer DtoD calls=1 failed=0 timed=1 bytes=100
  MUST(clEnqueueCopyBuffer(Q, A, B, 0, 0, 100, 0, NULL, NULL));
  // CHECK-NEXT: counts.c:[[@LINE+2]] kernel clEnqueueNDRangeKernel add calls=1 failed=0 timed=1
  // SHAPE: counts.c:[[@LINE+1]] {{.*}} grid=8x2x1 block=32x2x1 global_size=256x4x1
  MUST(clEnqueueNDRangeKernel(Q, Add, 2, NULL, Items, Group, 0, NULL, &Done));
  // CHECK-NEXT: counts.c:[[@LINE+1]] stream clFlush calls=1
  MUST(clFlush(Q));
  // CHECK-NEXT: counts.c:[[@LINE+1]] sync clWaitForEvents calls=1
  MUST(clWaitForEvents(1, &Done));
  MUST(clReleaseEvent(Done));
  // CHECK-NEXT: counts.c:[[@LINE+1]] copy clEnqueueReadBufferRect DtoH calls=1 failed=0 timed=1 bytes=128
  MUST(clEnqueueReadBufferRect(Q, B, CL_TRUE, Origin, Origin, Box, 0, 0, 0, 0,
                               Data, 0, NULL, NULL));
  // CHECK-NEXT: counts.c:[[@LINE+1]] copy clEnqueueMapBuffer Map calls=1 failed=0 timed=1 bytes=64
  void *Mapped = clEnqueueMapBuffer(Q, B, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL,
                                    NULL, NULL);
  // CHECK-NEXT: counts.c:[[@LINE+1]] copy clEnqueueUnmapMemObject Unmap calls=1 failed=0 timed=1 bytes=null
  MUST(clEnqueueUnmapMemObject(Q, B, Mapped, 0, NULL, NULL));
  // CHECK-NEXT: counts.c:[[@LINE+1]] copy clEnqueueReadBuffer DtoH calls=1 failed=1 timed=0 bytes=0
  Bad = clEnqueueReadBuffer(Q, B, CL_TRUE, 0, 4096, Data, 0, NULL, NULL);
  // CHECK-NEXT: counts.c:[[@LINE+1]] sync clEnqueueBarrierWithWaitList calls=1
  MUST(clEnqueueBarrierWithWaitList(Q, 0, NULL, NULL));
  // CHECK-NEXT: counts.c:[[@LINE+1]] sync clFinish calls=1 failed=0 timed=0 bytes=null
  MUST(clFinish(Q));
  // CHECK-NEXT: counts.c:[[@LINE+1]] free clReleaseMemObject calls=1
  MUST(clReleaseMemObject(A));
  printf("first %d, bad read %d\n", Data[0], Bad);
  return 3;
}
// CHECK-NEXT: opencl_setup.h:{{[0-9]+}} build clBuildProgram calls=1
// CHECK-NEXT: end
