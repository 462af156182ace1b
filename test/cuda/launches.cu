// Every form of launch is probed. With no driver the program behaves as the
// plain one does, and each call is counted once, as failed.
// REQUIRES: nvcc, no-driver
// RUN: %enter
// RUN: nvcc %s -o plain && %nvcc -Xcompiler -Wall,-Wextra -Werror all-warnings %s
// RUN: %same ./plain ::: ./a.out | FileCheck %s --check-prefix=OUT
// RUN: %rows calls failed | FileCheck %s
// RUN: gpuinstr-rewrite --list nvcc %s -o unwritten > list && not test -e unwritten
// RUN: grep -c 'probed <<<>>>' list | grep -x 9 && not grep skipped list
// RUN: %if cuda12 %{ gpuinstr-cc --strict %cuda12/bin/nvcc -arch=sm_80 -std=c++11 -O2 --default-stream per-thread %s && ./a.out %}
// RUN: %rows calls failed | FileCheck %s
// CHECK: lost=0 untimed=0
// clang-format off
// NOLINTBEGIN
#include <cstdio>

__device__ int Symbol;
__global__ void plain(int) {}
extern "C" __global__ void unmangled() {}
namespace { template <typename Value> __global__ void generic(Value) {} }

static int Evaluations = 0;
static int next() { return ++Evaluations; }
// CHECK-NEXT: launches.cu:[[@LINE+1]] kernel <<<>>> unmangled calls=1 failed=1
static int launchesToo() { unmangled<<<1, 1>>>(); return next(); }
static int throws() { throw 1; }
static auto pick() -> void (*)(int) { return next(), plain; }

template <typename Kernel, typename... Values> void launch(Kernel K, Values... V) {
  // CHECK-NEXT: launches.cu:[[@LINE+2]] kernel <<<>>> plain(int) calls=1 failed=1
  // CHECK-NEXT: launches.cu:[[@LINE+1]] kernel <<<>>> void {{.*}}generic<char>(char) calls=1 failed=1
  K<<<1, 1>>>(V...);
}

template <typename Value> void allocate(Value **Place) {
  // CHECK-NEXT: launches.cu:[[@LINE+1]] alloc cudaMallocHost calls=2 failed=2
  cudaMallocHost(Place, sizeof(Value));
}

#define LAUNCH(Kernel, ...) Kernel<<<next(), 1>>>(__VA_ARGS__)

int main(int Count, char **) {
  // CHECK-NEXT: launches.cu:[[@LINE+1]] kernel <<<>>> plain(int) calls=1 failed=1
  LAUNCH(plain, next());
  // CHECK-NEXT: launches.cu:[[@LINE+1]] kernel <<<>>> void {{.*}}generic<double>(double) calls=1 failed=1
  if (Count > 1) plain<<<1, 1>>>(0); else generic<<<1, 1>>>(0.5);
  // CHECK-NEXT: launches.cu:[[@LINE+1]] kernel <<<>>> plain(int) calls=1 failed=1
  plain << < 1,
    1 >> > (launchesToo());
  // CHECK-NEXT: launches.cu:[[@LINE+1]] kernel <<<>>> plain(int) calls=1 failed=1
  pick()<<<1, 1>>>(0);
  try { plain<<<1, 1>>>(throws()); } catch (int) {}
  // CHECK-NEXT: launches.cu:[[@LINE+1]] kernel <<<>>> unmangled calls=1 failed=1
  [] { unmangled<<<1, 1>>>(); }();
  launch(plain, 1), launch(generic<char>, 'a');

  int *Typed = nullptr;
  float *Other = nullptr;
  allocate(&Typed), allocate(&Other);
  // CHECK-NEXT: launches.cu:[[@LINE+1]] alloc cudaMalloc calls=2 failed=2
  cudaMalloc(&Typed, 4), cudaMalloc<float>(&Other, 4);
  // CHECK-NEXT: launches.cu:[[@LINE+1]] copy cudaMemcpyToSymbol HtoD calls=1 failed=1
  cudaMemcpyToSymbol(Symbol, &Count, 4);
  // CHECK-NEXT: launches.cu:[[@LINE+1]] copy cudaMemcpyAsync null calls=1 failed=1
  cudaMemcpyAsync(Typed, Other, 4, cudaMemcpyDefault);
  // CHECK-NEXT: launches.cu:[[@LINE+1]] copy cudaMemcpy3D null calls=1 failed=1
  cudaMemcpy3D(nullptr);
  // CHECK-NEXT: launches.cu:[[@LINE+1]] kernel cudaLaunchKernel unmangled calls=1 failed=1
  cudaLaunchKernel(unmangled, 1, {1, 2}, nullptr);
  // OUT: 4 evaluations, last error 35
  std::printf("%d evaluations, last error %d\n", Evaluations, cudaGetLastError());
}
// CHECK-NEXT: note: CUDA calls have no device times: no NVIDIA driver was found
// NOLINTEND
