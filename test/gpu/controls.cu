// GPUINSTR_API times the other calls, and the profiler calls bound a recording.
// REQUIRES: gpu
// RUN: %enter
// RUN: %nvcc %s -lcuda && ./a.out && %rows calls timed | FileCheck %s --check-prefixes=ALL,NONE
// RUN: env GPUINSTR_API=runtime ./a.out && %rows calls timed | FileCheck %s --check-prefixes=ALL,RUNTIME --implicit-check-not=cuDriverGetVersion
// RUN: env GPUINSTR_API=both ./a.out && %rows calls timed | FileCheck %s --check-prefixes=ALL,RUNTIME,DRIVER
// RUN: env GPUINSTR_API=both ./a.out hidden
// RUN: env GPUINSTR_FROM_START=0 ./a.out && %rows calls timed | FileCheck %s --check-prefix=BOUND
// RUN: printf 'BEGIN_EXCLUDE_LIST\nwarmUp\nEND_EXCLUDE_LIST\n' > selection
// RUN: gpuinstr-cc --strict --select selection nvcc -I%inputs %s -lcuda && ./a.out
// RUN: %rows calls timed | FileCheck %s --check-prefix=BOUND
// BOUND: lost=0 untimed=0
#include "cuda_must.h"

#include <cuda.h>
#include <cuda_profiler_api.h>

__global__ void nothing() {}

// ALL: controls.cu:[[@LINE+1]] kernel <<<>>> nothing() calls=2 timed=2
static void warmUp() { nothing<<<1, 1>>>(); }

int main(int Count, char ** /*Words*/) {
  int Number = 0;
  // The profiler must not have started CUDA before the program does.
  if (Count > 1)
    return setenv("CUDA_VISIBLE_DEVICES", "", 1) + !cudaGetDeviceCount(&Number);
  // RUNTIME: controls.cu:[[@LINE+1]] other cudaGetDeviceCount calls=1
  MUST(cudaGetDeviceCount(&Number));
  // DRIVER-NEXT: controls.cu:[[@LINE+1]] other cuDriverGetVersion calls=1
  MUST(cuDriverGetVersion(&Number));
  warmUp();
  MUST(cudaProfilerStart());
  // ALL-NEXT: controls.cu:[[@LINE+2]] kernel <<<>>> nothing() calls=1 timed=1
  // BOUND-NEXT: controls.cu:[[@LINE+1]] kernel <<<>>> nothing() calls=1 timed=1
  nothing<<<1, 1>>>();
  MUST(cudaProfilerStop());
  warmUp();
}
// NONE-NEXT: note: the program calls cudaProfilerStart
// BOUND-NEXT: note: {{.*}} calls are left out on request
