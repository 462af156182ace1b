// Migrations and faults are shown against the line that allocated the memory,
// even when it is freed before they are reported.
// REQUIRES: gpu
// RUN: %enter
// RUN: %nvcc %s && ./a.out
// RUN: %rows peak_bytes migrated_to_device_bytes migrated_to_host_bytes gpu_faults cpu_faults | FileCheck %s
// RUN: gpuinstr report | grep "Managed memory's migrations"
#include "cuda_must.h"

#include <cstring>

constexpr size_t Bytes = 8 << 20;

__global__ void add(char *Data) { ++Data[blockIdx.x * size_t{4096}]; }

int main() {
  char *Used = nullptr;
  char *Idle = nullptr;
  // CHECK: managed.cu:[[@LINE+1]] alloc cudaMallocManaged peak_bytes=8388608 migrated_to_device_bytes=8388608 migrated_to_host_bytes=8388608 gpu_faults={{[1-9][0-9]*}} cpu_faults={{[1-9]}}
  MUST(cudaMallocManaged(&Used, Bytes));
  // CHECK: managed.cu:[[@LINE+1]] alloc cudaMallocManaged peak_bytes=8388608 migrated_to_device_bytes=null
  MUST(cudaMallocManaged(&Idle, Bytes));
  std::memset(Used, 1, Bytes);
  add<<<Bytes / 4096, 1>>>(Used);
  MUST(cudaDeviceSynchronize());
  size_t Sum = 0;
  for (size_t At = 0; At < Bytes; At += 4096)
    Sum += Used[At];
  MUST(cudaFree(Used));
  return Sum == Bytes / 2048 ? 0 : 1;
}
