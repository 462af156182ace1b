// Each line's share of the peak adds up to it.
// RUN: %enter
// RUN: %cc %s -lOpenCL && ./a.out
// RUN: %rows peak_bytes unfreed_bytes | grep alloc | FileCheck %s
// RUN: gpuinstr report | grep 'Device memory by allocating line; 7.00 kB at the peak'
#include "opencl_setup.h"

int main(void) {
  cl_context Context = setUp().Context;
  // CHECK: memory.c:[[@LINE+1]] {{.*}} peak_bytes=0 unfreed_bytes=0
  MUST(clReleaseMemObject(clCreateBuffer(Context, 0, 5000, NULL, NULL)));
  // CHECK: memory.c:[[@LINE+1]] {{.*}} peak_bytes=1000 unfreed_bytes=1000
  cl_mem Kept = clCreateBuffer(Context, 0, 1000, NULL, NULL);
  cl_mem Pair[2];
  MUST(clRetainMemObject(Kept));
  MUST(clReleaseMemObject(Kept));
  for (int I = 0; I < 2; ++I)
    // CHECK: memory.c:[[@LINE+1]] {{.*}} peak_bytes=6000 unfreed_bytes=0
    Pair[I] = clCreateBuffer(Context, 0, 3000, NULL, NULL);
  for (int I = 0; I < 2; ++I)
    MUST(clReleaseMemObject(Pair[I]));
  // CHECK: memory.c:[[@LINE+1]] {{.*}} peak_bytes=0 unfreed_bytes=2000
  return clCreateBuffer(Context, 0, 2000, NULL, NULL) == NULL;
}
