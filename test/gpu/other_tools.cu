// Beside Nsight Systems, gpuinstr says in one line that it stands back, and
// still counts.
// REQUIRES: gpu, nsys
// RUN: %enter && %nvcc %s
// RUN: env GPUINSTR_QUIET=1 nsys profile -t cuda -s none -o theirs --export sqlite ./a.out > said 2>&1
// RUN: grep gpuinstr: said | FileCheck %s --check-prefix=SAID
// RUN: %rows calls timed captured | FileCheck %s
// RUN: %python -c "import sqlite3; print(*sqlite3.connect('theirs.sqlite').execute( \
// RUN:   'select count(*) from CUPTI_ACTIVITY_KIND_KERNEL'))" | FileCheck %s --check-prefix=THEIRS
// SAID: warning: CUDA calls are counted but have no device times: another tool
// SAID-NOT: gpuinstr
// THEIRS: (10,)
#include "cuda_must.h"

__global__ void nothing() {}

int main() {
  cudaGraph_t Graph = nullptr;
  for (int I = 0; I < 10; ++I)
    // CHECK: other_tools.cu:[[@LINE+1]] kernel <<<>>> nothing() calls=10 timed=0 captured=0
    nothing<<<1, 1>>>();
  MUST(cudaDeviceSynchronize());
  MUST(
      cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  // CHECK: other_tools.cu:[[@LINE+1]] kernel <<<>>> nothing() calls=0 timed=0 captured=1
  nothing<<<1, 1, 0, cudaStreamPerThread>>>();
  MUST(cudaStreamEndCapture(cudaStreamPerThread, &Graph));
}
