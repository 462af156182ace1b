// A launch that the thread has made before takes no lock and allocates nothing.
// REQUIRES: gpu
// RUN: %enter && %nvcc -w -std=c++17 %s -Xcompiler -rdynamic
// RUN: for mode in trace profile light; do env GPUINSTR_MODE=$mode ./a.out | FileCheck %s || exit 1; done
// CHECK: cold: {{[1-9]}}
// CHECK: warm: {{[0-9]$}}
#include "watch_runtime.h"

__global__ void nothing() {}

int main() {
  watch([] { nothing<<<1, 1>>>(); }, [] { cudaDeviceSynchronize(); });
}
