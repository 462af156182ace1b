// A window that closes while a launch waits for room in the driver's queue does
// not cost that thread its later times.
// REQUIRES: gpu
// RUN: %enter && %nvcc %s && ./a.out
// RUN: %rows calls timed | FileCheck %s
#include "cuda_must.h"

#include <gpuinstr.h>
#include <thread>
#include <unistd.h>

__global__ void spin(long long Cycles) {
  for (const long long Start = clock64(); clock64() - Start < Cycles;) {
  }
}

int main() {
  spin<<<1, 1>>>(1);
  MUST(cudaDeviceSynchronize());
  std::thread Closer([] {
    usleep(100'000);
    GPUINSTR_STOP();
  });
  spin<<<1, 1>>>(2'000'000'000);
  for (int I = 0; I < 5000; ++I)
    spin<<<1, 1>>>(1);
  Closer.join();
  MUST(cudaDeviceSynchronize());
  GPUINSTR_START();
  // CHECK: windows_blocked.cu:[[@LINE+1]] kernel <<<>>> spin(long long) calls=1 timed=1
  spin<<<1, 1>>>(1);
  MUST(cudaDeviceSynchronize());
}
