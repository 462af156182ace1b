// Where counters cannot be had, the program runs on with timing alone. What is
// said without them agrees with the driver.
// REQUIRES: gpu
// RUN: %enter && %nvcc -O2 -arch=native %s
// RUN: ./a.out > expected && %rows blocks_per_multiprocessor local_bytes_per_thread | \
// RUN:   sed -n 's/.* stack.* blocks_per_multiprocessor=/stack /p' | diff - expected
// RUN: %rows pageable_bytes | FileCheck %s
//
// A kernel that waits for the host must not be waited for in turn.
// RUN: gpuinstr run --metrics inst_executed --kernels stack -- ./a.out waiting
// RUN: %rows profiled timed | FileCheck %s --check-prefix=WAITS
// WAITS-COUNT-4: stack<1>{{.*}} profiled=0 timed=1
// WAITS: note: some launches got no counters, because earlier work
//
// Patching must not make a launch fail that only just fits.
// RUN: gpuinstr run --metrics accesses,ipc -- ./a.out full 2>&1 | FileCheck %s --check-prefix=FULL
// FULL-NOT: Failed
// FULL: Counters for each launch of {{.*}}crowded
// FULL-NOT: Failed
// FULL: accesses are not counted in cooperative launches
//
// RUN: env GPUINSTR_METRICS=ipc GPUINSTR_METRICS_KERNELS=none ./a.out 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: no counters are collected: no launch matched GPUINSTR_METRICS_KERNELS='none'
// RUN: env GPUINSTR_METRICS=ipc GPUINSTR_MODE=light ./a.out 2>&1 | FileCheck %s --check-prefix=LIGHT
// LIGHT: no counters are collected: they need GPUINSTR_MODE=trace or profile
//
// The first process holds the counters while its child asks for them.
// RUN: env GPUINSTR_METRICS=ipc ./a.out parent 2>&1 | FileCheck %s --check-prefix=BUSY
// RUN: %rows profiled timed | FileCheck %s --check-prefix=BOTH
// BUSY: warning: no counters are collected: the counters are busy
// BUSY-NOT: warning
// BOTH: lost=0 untimed=0 complete=true,true
// BOTH-COUNT-5: stack{{.*}} profiled=1 timed=1
#include "cuda_must.h"

#include <string>

template <int Length> __global__ void stack(int *Data) {
  int Own[Length];
  for (int &Next : Own)
    Next = ++*Data;
  *Data = Own[static_cast<unsigned>(*Data) % Length];
}

__global__ void awaitHost(const volatile int *Flag) {
  while (!*Flag) {
  }
}

__global__ void __launch_bounds__(1024) crowded(int *Data) {
  int Own[56];
#pragma unroll
  for (int &Next : Own)
    Next = atomicAdd(Data, 1);
#pragma unroll
  for (int I = 55; I >= 0; --I)
    atomicAdd(Data, Own[I] * atomicAdd(Data, 1));
}

static void fillDevice(int *Data) {
  int Units = 0;
  void *Arguments[] = {&Data};
  MUST(cudaDeviceGetAttribute(&Units, cudaDevAttrMultiProcessorCount, 0));
  crowded<<<Units, 1024>>>(Data);
  MUST(cudaGetLastError());
  MUST(cudaLaunchCooperativeKernel(crowded, Units, 1024, Arguments));
}

template <int Length> static void expect(int Threads, int Shared) {
  int Blocks = 0;
  cudaFuncAttributes Known{};
  MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&Blocks, stack<Length>,
                                                     Threads, Shared));
  MUST(cudaFuncGetAttributes(&Known, stack<Length>));
  std::printf("stack %d local_bytes_per_thread=%zu\n", Blocks,
              Known.localSizeBytes);
}

int main(int Count, char **Words) {
  const std::string Role = Count > 1 ? Words[1] : "";
  int *Data = nullptr;
  int *Flag = nullptr;
  int Pageable = 0;
  cudaStream_t Aside = nullptr;
  MUST(cudaMalloc(&Data, sizeof *Data));
  MUST(cudaMallocHost(&Flag, sizeof *Flag));
  MUST(cudaStreamCreateWithFlags(&Aside, cudaStreamNonBlocking));
  *Flag = 0;
  // CHECK: limits.cu:[[@LINE+1]] copy cudaMemcpy HtoD pageable_bytes=4
  MUST(cudaMemcpy(Data, &Pageable, sizeof *Data, cudaMemcpyDefault));
  // CHECK: limits.cu:[[@LINE+1]] copy cudaMemcpy HtoD pageable_bytes=null
  MUST(cudaMemcpy(Data, Flag, sizeof *Data, cudaMemcpyDefault));
  expect<1>(32, 0);
  expect<1>(768, 0);
  expect<1>(128, 20000);
  expect<1>(96, 1000);
  if (Role == "full")
    fillDevice(Data);
  if (Role == "waiting")
    awaitHost<<<1, 1, 0, Aside>>>(Flag);
  stack<1><<<1, 32>>>(Data);
  stack<1><<<1, 768>>>(Data);
  stack<1><<<1, 128, 20000>>>(Data);
  stack<1><<<1, 96, 1000>>>(Data);
  *Flag = 1;
  expect<100>(64, 0);
  stack<100><<<1, 64>>>(Data);
  MUST(cudaDeviceSynchronize());
  return Role == "parent" ? std::system(Words[0]) : 0;
}
