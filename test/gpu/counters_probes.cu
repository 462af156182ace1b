// Kernel probes give the counts that can be worked out by hand.
// REQUIRES: gpu
// RUN: %enter && gpuinstr-cc --strict --kernel-probes nvcc -I%inputs -O2 -arch=native %s
// RUN: gpuinstr run --counter-source probes --all-blocks -- ./a.out
// RUN: %counted global_sectors global_sectors_ideal global_loads global_stores global_load_bytes | FileCheck %s --check-prefix=GLOBAL
// RUN: %counted shared_wavefronts shared_wavefronts_ideal barrier_instructions | FileCheck %s --check-prefix=SHARED
// RUN: %counted divergent_branches atomic_lanes atomic_addresses | FileCheck %s --check-prefix=LANES
// RUN: %counted flop_count_sp flop_count_dp integer_divisions local_requests duration | FileCheck %s --check-prefix=SUMS
//
// Of 4,096 blocks, 64 count.
// RUN: gpuinstr run --counter-source probes -- ./a.out 2>&1 | FileCheck %s --check-prefix=TEXT
// RUN: %counted global_sectors | FileCheck %s --check-prefix=SAMPLED
// TEXT: They were estimated by kernel probes, from a sample of the blocks.
// TEXT: gld_requested_throughput
// SAMPLED: strided{{.*}} counter_source=probes counters_are_estimates=True global_sectors=393216
//
// Without counters, no twin runs.
// RUN: gpuinstr run -- ./a.out && %counted global_sectors | FileCheck %s --check-prefix=PLAIN
// PLAIN: strided{{.*}} calls=5 timed=5 profiled=0{{$}}
//
// The first process holds the hardware's counters while its child asks for
// them.
// RUN: env GPUINSTR_METRICS=advice ./a.out parent 2>&1 | FileCheck %s --check-prefix=BUSY
// RUN: gpuinstr report --format json | FileCheck %s --check-prefix=BOTH
// BUSY: warning: hardware counters are not available, so only kernels that were built with 'gpuinstr-cc --kernel-probes' are counted: the counters are busy
// BOTH-DAG: "counter_source": "hardware"
// BOTH-DAG: "counter_source": "probes"
//
// The driver compiles twins that are embedded as PTX, and the linker keeps
// them.
// RUN: gpuinstr-cc --strict --kernel-probes nvcc -I%inputs -O2 -arch=compute_75 %s
// RUN: gpuinstr run --counter-source probes --all-blocks -- ./a.out
// RUN: %counted global_sectors global_sectors_ideal global_loads global_stores global_load_bytes | FileCheck %s --check-prefix=GLOBAL
// RUN: gpuinstr-cc --strict --kernel-probes nvcc -I%inputs -O2 -arch=native -rdc=true -lineinfo %s
// RUN: gpuinstr run --counter-source probes --all-blocks -- ./a.out
// RUN: %counted global_sectors global_sectors_ideal global_loads global_stores global_load_bytes | FileCheck %s --check-prefix=GLOBAL
//
// RUN: %nvcc -O2 -arch=native %s && gpuinstr run --counter-source probes -- ./a.out 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: kernels that were not built with 'gpuinstr-cc --kernel-probes' have no
#include "cuda_must.h"

#include <vector>

constexpr size_t Blocks = 4096;
constexpr size_t Threads = 256;
/// There are 32,768 warps.
constexpr size_t Count = Blocks * Threads;
constexpr int Repeats = 5;

__device__ size_t threadIndex() { return blockIdx.x * Threads + threadIdx.x; }

// GLOBAL: strided{{.*}} calls=5 timed=3 profiled=2 counter_source=probes counters_are_estimates=False
// GLOBAL-SAME: global_sectors=393216 global_sectors_ideal=262144 global_loads=32768 global_stores=32768 global_load_bytes=4194304
__global__ void strided(const float *In, float *Out) {
  // GLOBAL-NEXT: counters_probes.cu:[[@LINE+1]] 262144
  const float Value = In[2 * threadIndex()];
  // GLOBAL-NEXT: counters_probes.cu:[[@LINE+1]] 131072
  Out[threadIndex()] = Value + 1;
}

// SHARED: banked{{.*}} shared_wavefronts=163840 shared_wavefronts_ideal=65536 barrier_instructions=32768
__global__ void banked(float *Out) {
  __shared__ float Held[4 * Threads];
  // SHARED-NEXT: counters_probes.cu:[[@LINE+1]] 131072
  Held[size_t{4} * threadIdx.x] = 1;
  __syncthreads();
  // SHARED-NEXT: counters_probes.cu:[[@LINE+1]] 32768
  Out[threadIndex()] += Held[size_t{4} * blockIdx.y];
}

// LANES: meeting{{.*}} divergent_branches=32768 atomic_lanes=524288 atomic_addresses=65536
__global__ void meeting(float *Sums) {
  // LANES-NEXT: counters_probes.cu:[[@LINE+1]] 32768
  if (threadIdx.x % 2)
    atomicAdd(&Sums[threadIndex() / 16], 1);
}

// GLOBAL: calling{{.*}} global_loads=32768
__device__ __noinline__ float fetch(const float *From) { return *From; }

// SUMS: calling{{.*}} flop_count_sp=2097152 flop_count_dp=0 integer_divisions=32768 local_requests=0 duration={{[1-9]}}
__global__ void calling(const float *In, float *Out, unsigned Divisor) {
  const float Value = fetch(&In[threadIdx.x % Divisor]);
  Out[threadIndex()] = fmaf(Value, Value, 3);
}

static bool holds(const float *OnDevice, size_t Length, float Expected) {
  std::vector<float> Values(Length);
  MUST(cudaMemcpy(Values.data(), OnDevice, Length * sizeof(float),
                  cudaMemcpyDeviceToHost));
  return Values == std::vector<float>(Length, Expected);
}

int main(int WordCount, char **Words) {
  float *In = nullptr;
  MUST(cudaMalloc(&In, 5 * Count * sizeof(float)));
  MUST(cudaMemset(In, 0, 5 * Count * sizeof(float)));
  float *Out = In + 2 * Count;
  for (int I = 0; I < Repeats; ++I) {
    strided<<<Blocks, Threads>>>(In, Out);
    banked<<<Blocks, Threads>>>(Out);
    meeting<<<Blocks, Threads>>>(Out + Count);
    calling<<<Blocks, Threads>>>(In, Out + 2 * Count, 7);
  }
  MUST(!holds(Out, Count, 2));
  MUST(!holds(Out + Count, Count / 16, 8 * Repeats));
  MUST(!holds(Out + 2 * Count, Count, 3));
  return WordCount > 1 ? std::system(Words[0]) : 0;
}
