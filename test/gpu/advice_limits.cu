// Each limit of a kernel is named, with its cause at the device line. A mended
// twin no longer has that cause.
// REQUIRES: gpu
// RUN: %enter && %nvcc -O2 -arch=native -lineinfo %s
// RUN: env GPUINSTR_METRICS=advice GPUINSTR_METRICS_REPLAY=1 %twins --own contended-atomics barriers \
// RUN:   repeated-loads double-precision integer-division short-threads tail-wave | FileCheck %s
// RUN: %nvcc -G -arch=native %s && gpuinstr run --metrics advice --replay -- ./a.out repeated-loads
// RUN: gpuinstr advise | FileCheck %s --check-prefix=DEBUG --implicit-check-not=advice:
// DEBUG: advice: {{.*}} [debug-build]
#include "advice_case.h"
#include "cuda_must.h"

namespace {

constexpr unsigned Count = 1 << 22;
constexpr unsigned Threads = 256;
constexpr unsigned Side = 1024;
constexpr unsigned Tile = 32;
float *Values;

void wait() { MUST(cudaDeviceSynchronize()); }

template <typename Launch> void repeat(Launch Once) {
  for (int I = 0; I < 20; ++I)
    Once();
}

__device__ unsigned threadIndex() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void countUp(float *Bins, unsigned Mask) {
  // CHECK: advice_limits.cu:[[@LINE+1]]: advice: {{.*}} [contended-atomics]
  atomicAdd(Bins + (threadIndex() & Mask), 1);
}

void contendedAtomics(bool Mended) {
  repeat([=] {
    countUp<<<Count / Threads, Threads>>>(Values, Mended ? Count - 1 : 0);
  });
}

/// Only the first Workers threads have anything to do between the barriers.
__global__ void takeTurns(float *All, unsigned Workers) {
  __shared__ volatile float Held[1024];
  Held[threadIdx.x] = All[threadIndex()];
  for (int Round = 0; Round < 20; ++Round) {
    // CHECK: advice_limits.cu:[[@LINE+1]]: advice: {{.*}} [barriers]
    __syncthreads();
    for (unsigned At = threadIdx.x; threadIdx.x < Workers && At < 1024;
         At += Workers)
      Held[At] = Held[At] * 0.5F + 1;
  }
  __syncthreads();
  All[threadIndex()] = Held[threadIdx.x];
}

void barriers(bool Mended) {
  repeat(
      [=] { takeTurns<<<Count / 1024, 1024>>>(Values, Mended ? 1024 : 32); });
}

__global__ void multiply(const float *A, const float *B, float *Product) {
  const unsigned Column = blockIdx.x * Tile + threadIdx.x;
  const unsigned Row = blockIdx.y * Tile + threadIdx.y;
  float Sum = 0;
  for (unsigned K = 0; K < Side; ++K)
    // CHECK: advice_limits.cu:[[@LINE+1]]: advice: {{.*}} [repeated-loads]
    Sum += A[Row * Side + K] * B[K * Side + Column];
  Product[Row * Side + Column] = Sum;
}

/// It loads as regularly, but each value only once.
__global__ void add(const float *A, const float *B, float *Sum) {
  Sum[threadIndex()] = A[threadIndex()] + B[threadIndex()];
}

void repeatedLoads(bool Mended) {
  constexpr size_t Cells = size_t{Side} * Side;
  const float *Other = Values + Cells;
  float *Result = Values + 2 * Cells;
  repeat([=] {
    if (Mended)
      add<<<Cells / Threads, Threads>>>(Values, Other, Result);
    else
      multiply<<<dim3(Side / Tile, Side / Tile), dim3(Tile, Tile)>>>(
          Values, Other, Result);
  });
}

template <typename Constant> __global__ void decay(float *All, Constant Rate) {
  float Value = All[threadIndex()];
#pragma unroll 8
  for (int I = 0; I < 200; ++I)
    // CHECK: advice_limits.cu:[[@LINE+1]]: advice: {{.*}} [double-precision]
    Value = Value * Rate + 1; // NOLINT(bugprone-narrowing-conversions)
  All[threadIndex()] = Value;
}

void doublePrecision(bool Mended) {
  repeat([=] {
    if (Mended)
      decay<<<Count / Threads, Threads>>>(Values, 0.99F);
    else
      decay<<<Count / Threads, Threads>>>(Values, 0.99);
  });
}

__global__ void mix(unsigned *All, unsigned Period, bool IsPowerOfTwo) {
  unsigned Value = All[threadIndex()] + threadIndex();
  for (unsigned I = 1; I <= 32; ++I)
    // CHECK: advice_limits.cu:[[@LINE+1]]: advice: {{.*}} [integer-division]
    Value += IsPowerOfTwo ? Value & (Period * I - 1) : Value % (Period * I);
  All[threadIndex()] = Value;
}

void integerDivision(bool Mended) {
  auto *All = reinterpret_cast<unsigned *>(Values);
  repeat([=] { mix<<<Count / Threads, Threads>>>(All, 64, Mended); });
}

template <int Each> __global__ void sum(const float *All, float *Sums) {
  __shared__ float Held[Threads];
  float Own = 0;
  for (int I = 0; I < Each; ++I)
    Own += All[(blockIdx.x * Each + I) * Threads + threadIdx.x];
  Held[threadIdx.x] = Own;
  for (unsigned Half = blockDim.x / 2; Half > 0; Half /= 2) {
    __syncthreads();
    if (threadIdx.x < Half)
      Held[threadIdx.x] += Held[threadIdx.x + Half];
  }
  if (threadIdx.x == 0)
    Sums[blockIdx.x] = Held[0];
}

void shortThreads(bool Mended) {
  auto *Kernel = Mended ? sum<16> : sum<1>;
  const unsigned Blocks = Count / Threads / (Mended ? 16 : 1);
  repeat([=] {
    // With fewer launches, the saving would be barely worth reporting.
    for (int I = 0; I < 5; ++I)
      // CHECK: advice_limits.cu:[[@LINE+1]]: advice: {{.*}} [short-threads]
      Kernel<<<Blocks, Threads>>>(Values, Values);
  });
}

__global__ void __launch_bounds__(1024) grind(float *All, int Rounds) {
  float Value = All[threadIndex()];
  for (int I = 0; I < Rounds; ++I)
    Value = Value * 0.5F + 1;
  All[threadIndex()] = Value;
}

/// A multiprocessor holds one block, and one block is left for a second wave.
void tailWave(bool Mended) {
  int Units = 0;
  int Shared = 0;
  MUST(cudaDeviceGetAttribute(&Units, cudaDevAttrMultiProcessorCount, 0));
  MUST(cudaDeviceGetAttribute(&Shared, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                              0));
  MUST(cudaFuncSetAttribute(grind, cudaFuncAttributeMaxDynamicSharedMemorySize,
                            Shared));
  // CHECK: advice_limits.cu:[[@LINE+1]]: advice: {{.*}} [tail-wave]
  repeat([=] { grind<<<Units + !Mended, 1024, Shared>>>(Values, 50'000); });
}

} // namespace

int main(int Words, char **Word) {
  MUST(cudaMalloc(&Values, Count * sizeof(float)));
  MUST(cudaMemset(Values, 0, Count * sizeof(float)));
  runCase({{"contended-atomics", contendedAtomics},
           {"barriers", barriers},
           {"repeated-loads", repeatedLoads},
           {"double-precision", doublePrecision},
           {"integer-division", integerDivision},
           {"short-threads", shortThreads},
           {"tail-wave", tailWave}},
          Words, Word, wait);
  MUST(cudaFree(Values));
}
