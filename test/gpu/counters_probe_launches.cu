// Twins take every form of launch that is safe, once, and hold nothing up.
// REQUIRES: gpu
// RUN: %enter && gpuinstr-cc --strict --kernel-probes nvcc -I%inputs -O2 -arch=native %s
// RUN: timeout 60 gpuinstr run --counter-source probes --all-blocks -- ./a.out
// RUN: %counted global_stores | grep -v '^ ' | FileCheck %s
// RUN: timeout 10 gpuinstr run --counter-source probes -- ./a.out with fault 2>&1 | FileCheck %s --check-prefix=FAULT
// FAULT: some counted launches have no counts
// RUN: timeout 10 gpuinstr run --counter-source probes -- ./a.out waiting
// RUN: %counted global_stores | FileCheck %s --check-prefix=WAITING
#include "cuda_must.h"

#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

namespace {

constexpr int Repeats = 5;
__device__ int Launches;
__constant__ int Step = 1;
cudaStream_t Stream;

/// Each launch of two warps makes one store.
template <int Form> __global__ void count(int Times) {
  if (threadIdx.x == 0)
    Launches += Step * Times;
}

__global__ void roomy() {
  extern __shared__ int Held[];
  Held[20'000 + threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0)
    Launches += Held[20'001];
}

__global__ void awaitHost(const volatile int *Flag) {
  while (!*Flag) {
  }
}

__global__ void fault() { __trap(); }

void expectLaunches(int Expected) {
  int Found = 0;
  MUST(cudaDeviceSynchronize());
  MUST(cudaMemcpyFromSymbol(&Found, Launches, sizeof Found));
  MUST(Found - Expected);
  Found = 0;
  MUST(cudaMemcpyToSymbol(Launches, &Found, sizeof Found));
  MUST(cudaDeviceSynchronize());
}

void launchInEachForm() {
  constexpr int SharedBytes = 90'000;
  int Times = 1;
  void *Arguments[] = {&Times};
  const cudaLaunchConfig_t Config{1, 64, 0, Stream, nullptr, 0};
  MUST(cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize,
                            SharedBytes));
  for (int I = 0; I < Repeats; ++I) {
    // CHECK-DAG: count<1>{{.*}} calls=5 timed=3 profiled=2 {{.*}} global_stores=1
    MUST(cudaLaunchKernel(count<1>, 1, 64, Arguments, 0, Stream));
    // CHECK-DAG: count<2>{{.*}} calls=5 timed=3 profiled=2 {{.*}} global_stores=1
    MUST(cudaLaunchKernelEx(&Config, count<2>, 1));
    // CHECK-DAG: roomy{{.*}} calls=5 timed=3 profiled=2 {{.*}} global_stores=1
    roomy<<<1, 64, SharedBytes, Stream>>>();
    // CHECK-DAG: count<3>{{.*}} calls=5 timed=5 profiled=0{{$}}
    // CHECK-DAG: note: kernel {{.*}}count<3>{{.*}} was not counted, because its launch is cooperative
    MUST(cudaLaunchCooperativeKernel(count<3>, 1, 64, Arguments, 0, Stream));
  }
  expectLaunches(4 * Repeats);
}

void launchWrongly() {
  count<4><<<1, 2048>>>(1);
  MUST(cudaGetLastError() == cudaSuccess);
  expectLaunches(0);
}

void launchGraph() {
  cudaGraph_t Graph = nullptr;
  cudaGraphExec_t Launched = nullptr;
  MUST(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
  // CHECK-DAG: count<5>{{.*}} timed=3 profiled=2 {{.*}} global_stores=1
  count<5><<<1, 64, 0, Stream>>>(1);
  // CHECK-DAG: count<6>{{.*}} timed=47 profiled=3 {{.*}} global_stores=1
  for (int I = 0; I < 10; ++I)
    count<6><<<1, 64, 0, Stream>>>(1);
  MUST(cudaStreamEndCapture(Stream, &Graph));
  MUST(cudaGraphInstantiate(&Launched, Graph));
  MUST(cudaGraphDestroy(Graph));
  for (int I = 0; I < Repeats; ++I)
    MUST(cudaGraphLaunch(Launched, Stream));
  expectLaunches(11 * Repeats);
  MUST(cudaGraphExecDestroy(Launched));
}

// The plain program must load its kernels before one of them waits, too.
void launchBesideWaitingKernel() {
  int *Flag = nullptr;
  cudaStream_t Aside = nullptr;
  cudaFuncAttributes Loaded{};
  MUST(cudaMallocHost(&Flag, sizeof *Flag));
  MUST(cudaStreamCreateWithFlags(&Aside, cudaStreamNonBlocking));
  MUST(cudaFuncGetAttributes(&Loaded, count<7>));
  *Flag = 0;
  awaitHost<<<1, 1, 0, Aside>>>(Flag);
  // WAITING: count<7>{{.*}} calls=5 timed=3 profiled=2 {{.*}} global_stores=1
  for (int I = 0; I < Repeats; ++I)
    count<7><<<1, 64, 0, Stream>>>(1);
  MUST(cudaStreamSynchronize(Stream));
  *Flag = 1;
  expectLaunches(Repeats);
}

// CHECK-DAG: DeviceReduce{{.*}} counter_source=probes
// CHECK-DAG: DeviceRadixSort{{.*}} counter_source=probes
void useThrust() {
  constexpr int Length = 1 << 20;
  thrust::device_vector<int> Values(Length, 2);
  Values[7] = 1;
  thrust::sort(Values.begin(), Values.end());
  MUST(Values[0] - 1);
  MUST(thrust::reduce(Values.begin(), Values.end()) - (2 * Length - 1));
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a failure should end the test
int main(int Count, char **) {
  MUST(cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking));
  if (Count > 2) {
    fault<<<1, 1>>>();
    return cudaDeviceSynchronize() == cudaSuccess;
  }
  if (Count > 1) {
    launchBesideWaitingKernel();
    return 0;
  }
  launchInEachForm();
  launchWrongly();
  launchGraph();
  useThrust();
  return 0;
}
