// Kernels in a conditional's body, or in a child graph, keep their own lines.
// REQUIRES: gpu
// RUN: %enter
// RUN: %nvcc %s && ./a.out && %rows calls timed | FileCheck %s --implicit-check-not='{{^\?}}'
// CHECK: lost=0 untimed=0
#include "cuda_must.h"

__device__ int Turns;

__global__ void turn(cudaGraphConditionalHandle Again) {
  cudaGraphSetConditional(Again, ++Turns < 3 ? 1 : 0);
}
__global__ void child() {}

int main() {
  cudaStream_t Stream = nullptr;
  cudaGraph_t Graph = nullptr;
  cudaGraph_t Child = nullptr;
  cudaGraphNode_t Node = nullptr;
  cudaGraphExec_t Runnable = nullptr;
  MUST(cudaStreamCreate(&Stream));
  MUST(cudaGraphCreate(&Graph, 0));
  cudaGraphNodeParams Loop = {cudaGraphNodeTypeConditional};
  Loop.conditional.type = cudaGraphCondTypeWhile;
  Loop.conditional.size = 1;
  MUST(cudaGraphConditionalHandleCreate(&Loop.conditional.handle, Graph, 1,
                                        cudaGraphCondAssignDefault));
#if CUDART_VERSION >= 13000
  MUST(cudaGraphAddNode(&Node, Graph, nullptr, nullptr, 0, &Loop));
#else
  MUST(cudaGraphAddNode(&Node, Graph, nullptr, 0, &Loop));
#endif
  MUST(cudaStreamBeginCaptureToGraph(Stream, Loop.conditional.phGraph_out[0],
                                     nullptr, nullptr, 0,
                                     cudaStreamCaptureModeGlobal));
  // CHECK: nested_graphs.cu:[[@LINE+1]] kernel <<<>>> turn({{.*}}) calls=3 timed=3
  turn<<<1, 1, 0, Stream>>>(Loop.conditional.handle);
  MUST(cudaStreamEndCapture(Stream, nullptr));

  MUST(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
  // CHECK: nested_graphs.cu:[[@LINE+1]] kernel <<<>>> child() calls=1 timed=1
  child<<<1, 1, 0, Stream>>>();
  MUST(cudaStreamEndCapture(Stream, &Child));
  MUST(cudaGraphAddChildGraphNode(&Node, Graph, nullptr, 0, Child));
  MUST(cudaGraphInstantiate(&Runnable, Graph));
  MUST(cudaGraphLaunch(Runnable, Stream));
}
