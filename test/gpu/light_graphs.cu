// Light mode does not miss a rare graph that shares a line with a frequent one,
// or lose the count of a graph whose first node is excluded.
// REQUIRES: gpu
// RUN: %enter && printf 'BEGIN_EXCLUDE_LIST\nleftOut\nEND_EXCLUDE_LIST\n' > selection
// RUN: gpuinstr-cc --strict --select selection nvcc -I%inputs %s
// RUN: env GPUINSTR_MODE=light ./a.out && %rows calls | FileCheck %s
// RUN: nvcc -g -I%inputs %s -o plain && gpuinstr run --mode light ./plain
// RUN: %rows calls | FileCheck %s
// CHECK: lost=0 untimed=0 complete=true
#include "cuda_must.h"

__global__ void first() {}
__global__ void often() {}
__global__ void seldom() {}

static void leftOut(cudaStream_t Stream) { first<<<1, 1, 0, Stream>>>(); }

static cudaGraphExec_t capture(cudaStream_t Stream, bool IsRare) {
  cudaGraph_t Graph = nullptr;
  cudaGraphExec_t Replayed = nullptr;
  MUST(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
  leftOut(Stream);
  if (IsRare)
    // CHECK: light_graphs.cu:[[@LINE+1]] kernel {{.*}} seldom() calls=1{{$}}
    seldom<<<1, 1, 0, Stream>>>();
  else
    // CHECK: light_graphs.cu:[[@LINE+1]] kernel {{.*}} often() calls=29999{{$}}
    often<<<1, 1, 0, Stream>>>();
  MUST(cudaStreamEndCapture(Stream, &Graph));
  MUST(cudaGraphInstantiate(&Replayed, Graph, 0));
  return Replayed;
}

int main() {
  cudaStream_t Stream = nullptr;
  MUST(cudaStreamCreate(&Stream));
  cudaGraphExec_t Frequent = capture(Stream, false);
  cudaGraphExec_t Rare = capture(Stream, true);
  for (int Step = 0; Step < 30'000; ++Step)
    MUST(cudaGraphLaunch(Step == 25'000 ? Rare : Frequent, Stream));
  MUST(cudaStreamSynchronize(Stream));
}
