// A program that was built by plain nvcc is recorded under `gpuinstr run`: its
// kernels, copies, waits, allocations, ranges and names. Workers that leave by
// _exit have all their finished work timed.
// REQUIRES: gpu
// RUN: %enter && nvcc -g -I%inputs %s
// RUN: gpuinstr run -- ./a.out 2>&1 | FileCheck %s --check-prefix=TEXT
// RUN: %rows calls timed bytes range | FileCheck %s
// RUN: gpuinstr export --format chrome -o trace.json
// RUN: grep -F '(uploads)' trace.json && grep -F 'main thread (worker)' trace.json
// TEXT: Note: a rebuild with gpuinstr-cc would add

// Without CUPTI, light mode cannot see it, and says so.
// RUN: gpuinstr run --mode light --light-timer events -- ./a.out 2>&1 | FileCheck %s --check-prefix=LIGHT
// LIGHT: Incomplete: CUDA work that has no probe is not recorded
// CHECK: lost=0 untimed=0
#include "cuda_must.h"

#include <nvtx3/nvToolsExtCudaRt.h>
#include <sys/wait.h>
#include <unistd.h>

__global__ void add(int *Data) { atomicAdd(Data, 1); }

static int work() {
  int *Data = nullptr;
  int *Pinned = nullptr;
  cudaStream_t Stream = nullptr;
  cudaEvent_t Done = nullptr;
  // CHECK: unrebuilt.cu:[[@LINE+1]] alloc cuMemAlloc calls=2 timed=0 bytes=8
  MUST(cudaMalloc(&Data, 4));
  // CHECK: unrebuilt.cu:[[@LINE+1]] alloc cuMemHostAlloc calls=2 timed=0 bytes=32
  MUST(cudaMallocHost(&Pinned, 16));
  MUST(cudaStreamCreate(&Stream));
  MUST(cudaEventCreate(&Done));
  nvtxNameCudaStreamA(Stream, "uploads");
  nvtxNameOsThreadA(getpid(), "worker");
  nvtxRangePushA("solve");
  // CHECK: unrebuilt.cu:[[@LINE+1]] copy cuMemcpyHtoDAsync HtoD calls=2 timed=2 bytes=8 range=solve
  MUST(cudaMemcpyAsync(Data, Pinned, 4, cudaMemcpyHostToDevice, Stream));
  for (int I = 0; I < 5; ++I)
    // CHECK: unrebuilt.cu:[[@LINE+1]] kernel cuLaunchKernel add(int*) calls=10 timed=10 bytes=null range=solve
    add<<<1, 1, 0, Stream>>>(Data);
  nvtxRangePop();
  MUST(cudaEventRecord(Done, Stream));
  // CHECK: unrebuilt.cu:[[@LINE+1]] sync cuEventSynchronize calls=2
  MUST(cudaEventSynchronize(Done));
  // CHECK: unrebuilt.cu:[[@LINE+1]] sync cuStreamSynchronize calls=2
  MUST(cudaStreamSynchronize(Stream));
  // CHECK: unrebuilt.cu:[[@LINE+1]] sync cuCtxSynchronize calls=2
  return cudaDeviceSynchronize();
}
// CHECK-NOT: unfinished:

int main() {
  int Failed = 0;
  for (int Worker = 0; Worker < 2; ++Worker)
    if (fork() == 0)
      _exit(work());
  for (int Status = 0; wait(&Status) > 0;)
    Failed |= Status;
  return Failed != 0;
}
