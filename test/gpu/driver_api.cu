// The driver API is probed and timed as the runtime API is.
// REQUIRES: gpu
// RUN: %enter
// RUN: %nvcc -ptx -DKERNEL %s -o add.ptx
// RUN: %nvcc %s -lcuda && ./a.out && %rows | FileCheck %s
// CHECK: lost=0 untimed=0
#ifdef KERNEL
extern "C" __global__ void add(int *Data) { atomicAdd(Data, 1); }
#else
#include "cuda_must.h"

#include <cuda.h>

int main() {
  CUcontext Context = nullptr;
  CUmodule Module = nullptr;
  CUfunction Add = nullptr;
  CUdeviceptr Data = 0;
  int Host = 0;
  MUST(cuInit(0));
  MUST(cuDevicePrimaryCtxRetain(&Context, 0));
  MUST(cuCtxSetCurrent(Context));
  // CHECK: driver_api.cu:[[@LINE+1]] build cuModuleLoad calls=1 failed=0
  MUST(cuModuleLoad(&Module, "add.ptx"));
  MUST(cuModuleGetFunction(&Add, Module, "add"));
  // CHECK: driver_api.cu:[[@LINE+1]] alloc cuMemAlloc calls=1 failed=0 timed=0 bytes=64
  MUST(cuMemAlloc(&Data, 64));
  // CHECK: driver_api.cu:[[@LINE+1]] memset cuMemsetD32 calls=1 failed=0 timed=1 bytes=64
  MUST(cuMemsetD32(Data, 0, 16));
  void *Arguments[] = {&Data};
  // CHECK: driver_api.cu:[[@LINE+1]] kernel cuLaunchKernel add calls=1 failed=0 timed=1
  MUST(cuLaunchKernel(Add, 1, 1, 1, 8, 1, 1, 0, nullptr, Arguments, nullptr));
  // CHECK: driver_api.cu:[[@LINE+1]] copy cuMemcpyDtoH DtoH calls=1 failed=0 timed=1 bytes=4
  MUST(cuMemcpyDtoH(&Host, Data, 4));
  return Host == 8 ? 0 : 1;
}
#endif
