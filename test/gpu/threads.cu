// Counts are exact with many threads, and overlapping work is busy time once.
// REQUIRES: gpu
// RUN: %enter
// RUN: %nvcc -O2 %s && ./a.out && %rows | FileCheck %s
// RUN: %rows timed -- --by stream | FileCheck %s --check-prefix=STREAM
// RUN: gpuinstr report --format json | %python -c 'import json, sys; r = json.load(sys.stdin); assert r["kernel_ns"] / 8 < r["gpu_busy_ns"] < r["kernel_ns"] * 0.9'
// CHECK: lost=0 untimed=0
// STREAM-COUNT-8: timed=40001
#include "cuda_must.h"

#include <thread>
#include <vector>

__global__ void spin(long long Cycles) {
  for (const long long Start = clock64(); clock64() - Start < Cycles;) {
  }
}

static void work() {
  cudaStream_t Stream = nullptr;
  MUST(cudaStreamCreate(&Stream));
  for (int I = 0; I <= 40000; ++I)
    // CHECK: threads.cu:[[@LINE+1]] kernel <<<>>> spin(long long) calls=320008 failed=0 timed=320008
    spin<<<1, 1, 0, Stream>>>(I == 0 ? 400'000'000 : 0);
  MUST(cudaStreamSynchronize(Stream));
  MUST(cudaStreamDestroy(Stream));
}

int main() {
  std::vector<std::thread> Threads(8);
  for (std::thread &Thread : Threads)
    Thread = std::thread(work);
  for (std::thread &Thread : Threads)
    Thread.join();
}
