// Kernels that crowd one place on the roofline, and one that uses tensor cores.
// REQUIRES: gpu
// RUN: %enter && %nvcc -O2 -arch=native %s
// RUN: gpuinstr run --metrics roofline -- ./a.out
// RUN: %rows counters | FileCheck %s
// CHECK: repeatMultiplyAdd<16>{{.*}}flop_count_sp:268435456,
// CHECK: onTensorCores{{.*}}tensor_precision_fu_utilization:{{[1-9][0-9]\.}}
#include "cuda_must.h"

#include <mma.h>
#include <utility>

constexpr int Items = 1 << 23;
constexpr int Threads = 256;
/// Each pass of the counters takes one launch.
constexpr int Launches = 4;

template <int Times> __global__ void repeatMultiplyAdd(float *Values) {
  const unsigned At = blockIdx.x * Threads + threadIdx.x;
  float Value = Values[At];
  for (int I = 0; I < Times; ++I)
    Value = fmaf(Value, Value, 0.25F);
  Values[At] = Value;
}

__global__ void onTensorCores(float *Values) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> Left;
  fragment<matrix_b, 16, 16, 16, half, col_major> Right;
  fragment<accumulator, 16, 16, 16, float> Sum;
  float *Tile = Values + size_t{blockIdx.x} * Threads;
  fill_fragment(Left, __float2half(Tile[0]));
  fill_fragment(Right, __float2half(Tile[1]));
  fill_fragment(Sum, 0);
  for (int I = 0; I < 1024; ++I)
    mma_sync(Sum, Left, Right, Sum);
  store_matrix_sync(Tile, Sum, 16, mem_row_major);
}

template <int... Extra>
void launchEach(float *Values, std::integer_sequence<int, Extra...>) {
  (repeatMultiplyAdd<16 + Extra><<<Items / Threads, Threads>>>(Values), ...);
}

int main() {
  float *Values = nullptr;
  MUST(cudaMalloc(&Values, Items * sizeof(float)));
  MUST(cudaMemset(Values, 0, Items * sizeof(float)));
  for (int I = 0; I < Launches; ++I) {
    launchEach(Values, std::make_integer_sequence<int, 10>());
    onTensorCores<<<Items / Threads, 32>>>(Values);
  }
  MUST(cudaDeviceSynchronize());
  MUST(cudaFree(Values));
}
