// Light mode: exact counts and bytes, estimated times, and no CUPTI unless the
// program needs it.
// REQUIRES: gpu
// RUN: %enter && %nvcc %s && env GPUINSTR_MODE=light ./a.out plain
// RUN: env GPUINSTR_MODE=light GPUINSTR_LIGHT_TIMER=events ./a.out
// RUN: %rows calls bytes untimed device_estimated captured | FileCheck %s
// RUN: gpuinstr report | FileCheck %s --check-prefix=TEXT
// CHECK: lost=0 untimed=0 complete=true
// TEXT: GPU time ~{{.*}} estimated from {{[0-9,]+}} samples
// TEXT: graphs ~{{([2-9][0-9][0-9] ms|[0-9.]+ s)}} {{.*}} in 1,000 launches
// TEXT: time share calls samples
// TEXT: ~{{.*}} 5,000 {{[0-9]+}} {{.*}} spin
#include "cuda_must.h"

#include <dlfcn.h>

__global__ void spin(long long Cycles) {
  for (const long long Start = clock64(); clock64() - Start < Cycles;) {
  }
}

static bool hasCupti() {
  return dlopen("libcupti.so.12", RTLD_LAZY | RTLD_NOLOAD) ||
         dlopen("libcupti.so.13", RTLD_LAZY | RTLD_NOLOAD);
}

int main(int Count, char ** /*Words*/) {
  cudaStream_t Stream = nullptr;
  cudaGraph_t Graph = nullptr;
  cudaGraphExec_t Replayed = nullptr;
  char *OnDevice = nullptr;
  static char OnHost[1000];
  MUST(cudaStreamCreate(&Stream));
  MUST(cudaMalloc(&OnDevice, sizeof OnHost));
  for (int I = 0; I < 5000; ++I)
    // CHECK: light.cu:[[@LINE+1]] kernel <<<>>> spin(long long) calls=5000 bytes=null untimed=0 device_estimated=true
    spin<<<1, 1, 0, Stream>>>(40'000);
  for (int Bytes = 1; Bytes <= 1000; ++Bytes)
    // CHECK: light.cu:[[@LINE+1]] copy cudaMemcpy HtoD calls=1000 bytes=500500 untimed=0 device_estimated=true
    MUST(cudaMemcpy(OnDevice, OnHost, Bytes, cudaMemcpyHostToDevice));
  if (Count > 1)
    return hasCupti();
  MUST(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
  // CHECK: light.cu:[[@LINE+1]] kernel <<<>>> spin(long long) calls=0 bytes=null untimed=0 device_estimated=false captured=1
  spin<<<1, 1, 0, Stream>>>(500'000);
  MUST(cudaStreamEndCapture(Stream, &Graph));
  MUST(cudaGraphInstantiate(&Replayed, Graph, 0));
  for (int I = 0; I < 1000; ++I)
    // CHECK: light.cu:[[@LINE+1]] graph cudaGraphLaunch calls=1000 bytes=null untimed=0 device_estimated=true
    MUST(cudaGraphLaunch(Replayed, Stream));
  // Nothing waits for this one but the exit.
  // CHECK: light.cu:[[@LINE+1]] kernel <<<>>> spin(long long) calls=1 bytes=null untimed=0 device_estimated=true
  spin<<<1, 1, 0, Stream>>>(100'000'000);
  // CHECK-DAG: note: each CUDA graph is timed as a whole
  // CHECK-DAG: note: light mode {{.*}} closed libraries {{.*}} inside of graphs
  return hasCupti();
}
