// Each replay counts at the line that captured or added the node.
// REQUIRES: gpu
// RUN: %enter
// RUN: %nvcc %s && ./a.out && %rows calls timed captured bytes | FileCheck %s
// CHECK: lost=0 untimed=0
#include "cuda_must.h"

#include <chrono>
#include <thread>

__global__ void add(int *Data) { atomicAdd(Data, 1); }

int main() {
  int *Data = nullptr;
  int *Host = nullptr;
  cudaStream_t Stream = nullptr;
  cudaGraph_t Graph = nullptr;
  cudaGraph_t Copy = nullptr;
  cudaGraphExec_t Runnable = nullptr;
  MUST(cudaMalloc(&Data, 64));
  MUST(cudaMallocHost(&Host, 64));
  MUST(cudaStreamCreate(&Stream));
  // CHECK: graphs.cu:[[@LINE+1]] kernel <<<>>> add(int*) calls=1 timed=1 captured=0
  add<<<1, 1, 0, Stream>>>(Data);

  MUST(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
  // CHECK: graphs.cu:[[@LINE+1]] memset cudaMemsetAsync calls=5 timed=5 captured=1 bytes=320
  MUST(cudaMemsetAsync(Data, 0, 64, Stream));
  // Long enough for a periodic flush, which must not break the capture.
  std::this_thread::sleep_for(std::chrono::milliseconds(600));
  for (int I = 0; I < 2; ++I)
    // CHECK: graphs.cu:[[@LINE+1]] kernel <<<>>> add(int*) calls=10 timed=10 captured=2
    add<<<1, 1, 0, Stream>>>(Data);
  // CHECK: graphs.cu:[[@LINE+1]] copy cudaMemcpyAsync DtoH calls=5 timed=5 captured=1 bytes=20
  MUST(cudaMemcpyAsync(Host, Data, 4, cudaMemcpyDefault, Stream));
  MUST(cudaStreamEndCapture(Stream, &Graph));

  void *Arguments[] = {static_cast<void *>(&Data)};
  const cudaKernelNodeParams Launch = {
      reinterpret_cast<void *>(add), 1, 1, 0, Arguments, nullptr};
  cudaGraphNode_t Node = nullptr;
  // CHECK: graphs.cu:[[@LINE+1]] kernel cudaGraphAddKernelNode add(int*) calls=5 timed=5 captured=1
  MUST(cudaGraphAddKernelNode(&Node, Graph, nullptr, 0, &Launch));
  MUST(cudaGraphClone(&Copy, Graph));
  MUST(cudaGraphDestroy(Graph));
  MUST(cudaGraphInstantiate(&Runnable, Copy));
  for (int I = 0; I < 5; ++I)
    // CHECK: graphs.cu:[[@LINE+1]] graph cudaGraphLaunch calls=5 timed=0 captured=0
    MUST(cudaGraphLaunch(Runnable, Stream));
  // CHECK-NEXT: sync cudaStreamSynchronize
  MUST(cudaStreamSynchronize(Stream));
  MUST(cudaGraphExecDestroy(Runnable));
}
// CHECK-NEXT: end
