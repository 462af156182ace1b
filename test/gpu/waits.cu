// The recording says which call waited for which event, and how the nodes of a
// graph depend on each other.
// REQUIRES: gpu
// RUN: %enter
// RUN: %nvcc %s && ./a.out && gpuinstr export --format sqlite -o run.db
// RUN: %python %tools/query.py run.db %inputs/waits.sql | FileCheck %s
#include "cuda_must.h"

#include <gpuinstr.h>

__global__ void idle() {}

int main() {
  cudaStream_t Main = nullptr;
  cudaStream_t Side = nullptr;
  cudaEvent_t Event = nullptr;
  MUST(cudaStreamCreate(&Main));
  MUST(cudaStreamCreate(&Side));
  MUST(cudaEventCreate(&Event));
  MUST(cudaEventRecord(Event, Main));
  // CHECK: line [[@LINE+1]] waits for line [[@LINE-1]]
  MUST(cudaStreamWaitEvent(Side, Event));
  MUST(cudaEventRecord(Event, Side));
  // CHECK-NEXT: line [[@LINE+1]] waits for line [[@LINE-1]]
  MUST(cudaEventSynchronize(Event));
  GPUINSTR_STOP();
  MUST(cudaEventRecord(Event, Main));
  GPUINSTR_START();
  // CHECK-NEXT: line [[@LINE+1]] waits for no recorded call
  MUST(cudaEventSynchronize(Event));

  cudaGraph_t Graph = nullptr;
  cudaGraphExec_t Runnable = nullptr;
  MUST(cudaStreamBeginCapture(Main, cudaStreamCaptureModeGlobal));
  // CHECK: node of line [[@LINE+7]] follows line [[@LINE+4]]
  // CHECK-NEXT: node of line [[@LINE+7]] follows line [[@LINE+3]]
  // CHECK-NEXT: node of line [[@LINE+9]] follows line [[@LINE+5]]
  // CHECK-NEXT: node of line [[@LINE+8]] follows line [[@LINE+5]]
  idle<<<1, 1, 0, Main>>>();
  MUST(cudaEventRecord(Event, Main));
  MUST(cudaStreamWaitEvent(Side, Event));
  idle<<<1, 1, 0, Main>>>();
  idle<<<1, 1, 0, Side>>>();
  MUST(cudaEventRecord(Event, Side));
  MUST(cudaStreamWaitEvent(Main, Event));
  idle<<<1, 1, 0, Main>>>();
  // CHECK-NOT: node
  MUST(cudaStreamEndCapture(Main, &Graph));
  MUST(cudaGraphInstantiate(&Runnable, Graph));
  for (int I = 0; I < 2; ++I)
    MUST(cudaGraphLaunch(Runnable, Main));
  MUST(cudaStreamSynchronize(Main));
}
