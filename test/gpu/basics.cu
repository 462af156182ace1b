// Launches, copies and fills get their device times, shapes and directions.
// REQUIRES: gpu
// RUN: %enter
// RUN: nvcc -I%inputs %s -o plain && %nvcc %s
// RUN: %same ./plain ::: ./a.out | FileCheck %s --check-prefix=OUT
// RUN: %rows | FileCheck %s
// RUN: %rows grid block shared_bytes registers stream device | FileCheck %s --check-prefix=SHAPE
// RUN: %nvcc -O2 --default-stream per-thread %s && ./a.out && %rows | FileCheck %s
// RUN: %nvcc -rdc=true -cudart shared %s && ./a.out && %rows | FileCheck %s
// OUT: sum 6, last error {{[1-9]}}
// CHECK: lost=0 untimed=0 complete=true
#include "cuda_must.h"

__device__ int Table[64];

static __global__ void add(int *Data) { atomicAdd(Data, 1); }

template <typename Value> __global__ void stage(Value *Data) {
  __shared__ Value Fixed[32];
  Fixed[threadIdx.x] = Data[threadIdx.x];
  __syncthreads();
  Data[threadIdx.x + 32] = Fixed[31 - threadIdx.x];
}

static void copy(void *To, const void *From, size_t Bytes) {
  // CHECK-NEXT: basics.cu:[[@LINE+2]] copy cudaMemcpy DtoH calls=1 failed=0 timed=1 bytes=4{{$}}
  // CHECK-NEXT: basics.cu:[[@LINE+1]] copy cudaMemcpy HtoD calls=2 failed=0 timed=2 bytes=512
  MUST(cudaMemcpy(To, From, Bytes, cudaMemcpyDefault));
}

int main() {
  static int Host[1024];
  int *Data = nullptr;
  cudaStream_t Stream = nullptr;
  cudaEvent_t Event = nullptr;
  // CHECK-NEXT: basics.cu:[[@LINE+1]] alloc cudaMalloc calls=1 failed=0 timed=0 bytes=4096
  MUST(cudaMalloc(&Data, sizeof Host));
  // CHECK-NEXT: basics.cu:[[@LINE+1]] stream cudaStreamCreate calls=1
  MUST(cudaStreamCreate(&Stream));
  // CHECK-NEXT: basics.cu:[[@LINE+1]] event cudaEventCreate calls=1
  MUST(cudaEventCreate(&Event));
  // CHECK-NEXT: basics.cu:[[@LINE+1]] memset cudaMemset calls=1 failed=0 timed=1 bytes=4096
  MUST(cudaMemset(Data, 0, sizeof Host));
  for (int I = 0; I < 2; ++I)
    copy(Data, Host, 256);
  for (int I = 0; I < 3; ++I)
    // CHECK-NEXT: basics.cu:[[@LINE+1]] kernel <<<>>> add(int*) calls=3 failed=0 timed=3 bytes=null
    add<<<1, 1>>>(Data);
  // CHECK-NEXT: basics.cu:[[@LINE+2]] kernel <<<>>> void stage<int>(int*) calls=1 failed=0 timed=1
  // SHAPE: basics.cu:[[@LINE+1]] {{.*}} grid=2x3x1 block=32x1x1 shared_bytes=384 registers={{[1-9][0-9]*}} stream=1 device=0
  stage<<<dim3(2, 3), 32, 256, Stream>>>(Data);
  void *Arguments[] = {static_cast<void *>(&Data)};
  // CHECK-NEXT: basics.cu:[[@LINE+2]] kernel cudaLaunchKernel add(int*) calls=1 failed=0 timed=1
  // SHAPE: basics.cu:[[@LINE+1]] {{.*}} grid=1x1x1 block=2x1x1 shared_bytes=0 {{.*}} stream=2
  MUST(cudaLaunchKernel(add, 1, 2, Arguments));
  const cudaLaunchConfig_t Config = {1, 1, 0, Stream, nullptr, 0};
  // CHECK-NEXT: basics.cu:[[@LINE+1]] kernel cudaLaunchKernelEx add(int*) calls=1 failed=0 timed=1
  MUST(cudaLaunchKernelEx(&Config, add, Data));
  // CHECK-NEXT: basics.cu:[[@LINE+1]] event cudaEventRecord calls=1
  MUST(cudaEventRecord(Event, Stream));
  // CHECK-NEXT: basics.cu:[[@LINE+1]] event cudaEventQuery calls=1 failed=0
  cudaEventQuery(Event);
  // CHECK-NEXT: basics.cu:[[@LINE+1]] sync cudaEventSynchronize calls=1
  MUST(cudaEventSynchronize(Event));
  // CHECK-NEXT: basics.cu:[[@LINE+1]] copy cudaMemcpyToSymbol HtoD calls=1 failed=0 timed=1 bytes=256
  MUST(cudaMemcpyToSymbol(Table, Host, 256));
  // CHECK-NEXT: basics.cu:[[@LINE+1]] copy cudaMemcpy2D DtoH calls=1 failed=0 timed=1 bytes=96
  MUST(cudaMemcpy2D(Host, 64, Data, 128, 32, 3, cudaMemcpyDeviceToHost));
  // CHECK-NEXT: basics.cu:[[@LINE+1]] copy cudaMemcpy DtoD calls=1 failed=0 timed=1 bytes=64
  MUST(cudaMemcpy(Data + 512, Data, 64, cudaMemcpyDeviceToDevice));
  // CHECK-NEXT: basics.cu:[[@LINE+1]] copy cudaMemcpy HtoD calls=1 failed=0 timed=0 bytes=0
  MUST(cudaMemcpy(Data, Host, 0, cudaMemcpyHostToDevice));
  copy(Host, Data, 4);
  // CHECK-NEXT: basics.cu:[[@LINE+1]] kernel <<<>>> add(int*) calls=1 failed=1 timed=0
  add<<<1, 4096>>>(Data);
  // CHECK-NEXT: basics.cu:[[@LINE+1]] free cudaFree calls=1 failed=0
  MUST(cudaFree(Data));
  std::printf("sum %d, last error %d\n", Host[0], cudaGetLastError());
}
// CHECK-NEXT: end
