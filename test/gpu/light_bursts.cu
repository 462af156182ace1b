// Light mode sees graphs and code without probes, through bursts of tracing.
// REQUIRES: gpu
// RUN: %enter && %nvcc %s && nvcc -g -arch=native -I%inputs %s -o plain
// RUN: %python %tools/estimates.py ./a.out
// RUN: %rows calls calls_estimated | FileCheck %s --check-prefixes=CHECK,PROBED
// RUN: %python %tools/estimates.py ./plain
// RUN: %rows calls | FileCheck %s --check-prefixes=CHECK
// RUN: gpuinstr report | FileCheck %s --check-prefix=TEXT
// CHECK: lost=0 untimed=0 complete=true
// TEXT-NOT: Incomplete
// TEXT: GPU time ~{{.*}} +-{{.*}}%, estimated from
// TEXT: Sampling {{.*}} the budget is 1.00%
#include "cuda_must.h"

#include <thread>
#include <vector>

__global__ void spin(long long Cycles) {
  for (const long long Start = clock64(); clock64() - Start < Cycles;) {
  }
}

__global__ void rare() {}

static cudaGraphExec_t capture(cudaStream_t Stream) {
  cudaGraph_t Graph = nullptr;
  cudaGraphExec_t Replayed = nullptr;
  MUST(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeThreadLocal));
  // CHECK: bursts.cu:[[@LINE+1]] kernel {{.*}} spin(long long) calls=80000
  spin<<<1, 1, 0, Stream>>>(30'000);
  MUST(cudaStreamEndCapture(Stream, &Graph));
  MUST(cudaGraphInstantiate(&Replayed, Graph, 0));
  return Replayed;
}

static void work() {
  static char OnHost[256];
  char *OnDevice = nullptr;
  cudaStream_t Stream = nullptr;
  MUST(cudaStreamCreate(&Stream));
  MUST(cudaMalloc(&OnDevice, sizeof OnHost));
  cudaGraphExec_t Replayed = capture(Stream);
  for (int Step = 0; Step < 20'000; ++Step) {
    // PROBED: bursts.cu:[[@LINE+1]] kernel <<<>>> spin(long long) calls=80000 calls_estimated=false
    spin<<<1, 1, 0, Stream>>>(20'000 + Step % 7 * 1000);
    spin<<<1, 1, 0, Stream>>>(60'000);
    MUST(cudaGraphLaunch(Replayed, Stream));
    if (Step % 100 == 0)
      // CHECK: bursts.cu:[[@LINE+1]] copy {{.*}} DtoH calls=800
      MUST(cudaMemcpyAsync(OnHost, OnDevice, 256, cudaMemcpyDefault, Stream));
    if (Step == 15'000)
      // CHECK: bursts.cu:[[@LINE+1]] kernel {{.*}} rare() calls=4
      rare<<<1, 1, 0, Stream>>>();
  }
  MUST(cudaStreamSynchronize(Stream));
  MUST(cudaGraphExecDestroy(Replayed));
}

int main() {
  std::vector<std::thread> Threads(4);
  for (std::thread &Thread : Threads)
    Thread = std::thread(work);
  for (std::thread &Thread : Threads)
    Thread.join();
}
