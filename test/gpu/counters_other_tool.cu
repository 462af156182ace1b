// A program with probes still runs under Nsight Compute.
// REQUIRES: gpu, ncu
// RUN: %enter && %nvcc %s
// RUN: ncu --metrics smsp__inst_executed.sum ./a.out 2>&1 | FileCheck %s --implicit-check-not=ERROR
// CHECK-DAG: warning: CUDA calls are counted but have no device times: another tool
// CHECK-DAG: smsp__inst_executed.sum
#include "cuda_must.h"

__global__ void nothing() {}

int main() {
  nothing<<<1, 1>>>();
  MUST(cudaDeviceSynchronize());
}
