// Each rule on kernels has a case, and a mended twin. The transpose in
// examples/ is the case for coalescing and for bank conflicts.
// REQUIRES: gpu
// RUN: %enter && %nvcc -O2 -arch=native -lineinfo %s
// RUN: %twins small-grid low-occupancy spills | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: rm -r small-grid* low-occupancy* spills*
// RUN: env GPUINSTR_METRICS=advice %twins small-grid low-occupancy spills divergence below-peak | \
// RUN:   FileCheck %s --check-prefixes=CHECK,COUNTED
// RUN: env GPUINSTR_METRICS=advice %twins --own angles | FileCheck %s --check-prefix=ANGLES
// RUN: gpuinstr advise angles.mended | not grep -F '[spills]'
#include "advice_case.h"
#include "cuda_must.h"

namespace {

constexpr unsigned Count = 1 << 25;
constexpr unsigned Threads = 256;
constexpr int Repeats = 20;
float *Values;

void wait() { MUST(cudaDeviceSynchronize()); }

/// The first launch, which loads the kernel, is no part of the case's time.
template <typename Launch> void repeat(Launch Once) {
  for (int I = 0; I <= Repeats; ++I) {
    Once();
    if (I == 0) {
      wait();
      caseStartNs() = nowNs();
    }
  }
}

__device__ unsigned threadIndex() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void scale(float4 *Quads) {
  for (unsigned At = threadIndex(); At < Count / 4; At += gridDim.x * Threads) {
    const float4 Old = Quads[At];
    Quads[At] = {2 * Old.x, 2 * Old.y, 2 * Old.z, 2 * Old.w};
  }
}

void smallGrid(bool Mended) {
  const unsigned Blocks = Mended ? Count / 4 / Threads : 16;
  auto *Quads = reinterpret_cast<float4 *>(Values);
  // CHECK: advice_kernels.cu:[[@LINE+1]]: advice: {{.*}} [small-grid]
  repeat([=] { scale<<<Blocks, Threads>>>(Quads); });
}

void lowOccupancy(bool Mended) {
  int Most = 0;
  MUST(cudaDeviceGetAttribute(&Most, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                              0));
  MUST(cudaFuncSetAttribute(scale, cudaFuncAttributeMaxDynamicSharedMemorySize,
                            Most));
  const int Shared = Mended ? 0 : Most;
  auto *Quads = reinterpret_cast<float4 *>(Values);
  // CHECK: advice_kernels.cu:[[@LINE+1]]: advice: {{.*}} shared memory{{.*}} [low-occupancy]
  repeat([=] { scale<<<Count / 4 / Threads, Threads, Shared>>>(Quads); });
}

template <int Registers>
__global__ void __maxnreg__(Registers) mix(float *All) {
  constexpr int Held = 48;
  constexpr size_t Stride = size_t{2048} * Threads;
  All += threadIndex();
  float Own[Held];
  for (int I = 0; I < Held; ++I)
    Own[I] = All[I * Stride];
#pragma unroll 1
  for (int Round = 0; Round < 200; ++Round)
    for (int I = 0; I < Held; ++I)
      // COUNTED: advice_kernels.cu:[[@LINE+1]]: advice: {{.*}} [spills]
      Own[I] = Own[I] * 0.5F + Own[(I + 7) % Held];
  for (int I = 0; I < Held; ++I)
    All[I * Stride] = Own[I];
}

void spills(bool Mended) {
  auto *Kernel = Mended ? mix<128> : mix<32>;
  // PLAIN: advice_kernels.cu:[[@LINE+1]]: advice: {{.*}} [spills]
  repeat([=] { Kernel<<<2048, Threads>>>(Values); });
}

__global__ void turn(float *All, float Step) {
  const float Angle = Step * static_cast<float>(threadIndex());
  // ANGLES: advice_kernels.cu:[[@LINE+1]]: advice: {{.*}} takes a sine{{.*}} [spills]
  All[threadIndex()] += sinf(Angle) + cosf(Angle + 1);
}

void angles(bool Mended) {
  repeat([=] { turn<<<Count / Threads, Threads>>>(Values, Mended ? 0 : 1); });
}

__global__ void branch(float *All, unsigned Together) {
  float Value = All[threadIndex()];
  const unsigned Way = threadIdx.x / Together % 4;
  for (unsigned Turn = 0; Turn < 4; ++Turn) {
    // COUNTED: advice_kernels.cu:[[@LINE+1]]: advice: {{.*}} [divergence]
    if (Way != Turn)
      continue;
#pragma unroll 32
    for (int I = 0; I < 512; ++I)
      Value = Value * 0.5F + static_cast<float>(Turn);
    __syncwarp(__activemask());
  }
  All[threadIndex()] = Value;
}

void divergence(bool Mended) {
  repeat([=] {
    branch<<<Count / 8 / Threads, Threads>>>(Values, Mended ? 32 : 1);
  });
}

template <typename Word> __global__ void invert(Word *Words) {
  Words[threadIndex()] = ~Words[threadIndex()];
}

template <typename Word> void invertAll() {
  auto *Words = reinterpret_cast<Word *>(Values);
  constexpr unsigned Blocks = Count * sizeof(float) / sizeof(Word) / Threads;
  // COUNTED: advice_kernels.cu:[[@LINE+1]]: advice: {{.*}} [below-peak]
  repeat([=] { invert<<<Blocks, Threads>>>(Words); });
}

void belowPeak(bool Mended) {
  Mended ? invertAll<unsigned long long>() : invertAll<unsigned char>();
}

} // namespace

int main(int Words, char **Word) {
  MUST(cudaMalloc(&Values, Count * sizeof(float)));
  MUST(cudaMemset(Values, 0, Count * sizeof(float)));
  runCase({{"small-grid", smallGrid},
           {"low-occupancy", lowOccupancy},
           {"spills", spills},
           {"angles", angles},
           {"divergence", divergence},
           {"below-peak", belowPeak}},
          Words, Word, wait);
  MUST(cudaFree(Values));
}
