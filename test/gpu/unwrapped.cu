// Work from code that was never wrapped is listed, with the best place known.
// REQUIRES: gpu
// RUN: %enter
// RUN: nvcc -I%inputs -DLIBRARY -shared -Xcompiler -fPIC %s -o libplain.so
// RUN: %cxx -x c++ %s -L. -lplain -Wl,-rpath,%t && ./a.out
// RUN: %rows | FileCheck %s
// RUN: nvcc -I%inputs -DLIBRARY -g -shared -Xcompiler -fPIC %s -o libplain.so
// RUN: ./a.out && %rows | FileCheck %s --check-prefix=LINES
// CHECK: lost=0 untimed=0
void work();

#ifdef LIBRARY
#include "cuda_must.h"

__global__ void add(int *Data) { atomicAdd(Data, 1); }

void work() {
  int *Data = nullptr;
  int Host = 0;
  MUST(cudaMalloc(&Data, 4));
  // LINES: unwrapped.cu:[[@LINE+1]] kernel cuLaunchKernel add(int*) calls=1 failed=0 timed=1
  add<<<1, 1>>>(Data);
  // LINES: unwrapped.cu:[[@LINE+1]] copy cuMemcpyDtoH DtoH calls=1 failed=0 timed=1 bytes=4
  MUST(cudaMemcpy(&Host, Data, 4, cudaMemcpyDeviceToHost));
}
#else
// CHECK: unwrapped.cu:[[@LINE+2]] kernel cuLaunchKernel add(int*) calls=1 failed=0 timed=1
// CHECK: unwrapped.cu:[[@LINE+1]] copy cuMemcpyDtoH DtoH calls=1 failed=0 timed=1 bytes=4
int main() { work(); }
#endif
