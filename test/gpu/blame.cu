// After a fault or a hang, the report names the launches that may be to blame.
// REQUIRES: gpu
// RUN: %enter && %nvcc %s
// RUN: for mode in trace profile light; do export GPUINSTR_MODE=$mode; \
// RUN:   timeout 20 ./a.out fault && %rows | FileCheck %s --check-prefixes=CHECK,FAULT && \
// RUN:   gpuinstr report | FileCheck %s --check-prefix=TEXT && \
// RUN:   gpuinstr advise | grep 'warning: the device failed with error 700 .* in kernel culprit' && \
// RUN:   env GPUINSTR_EXIT_WAIT=1000000 timeout 30 ./a.out unchecked && %rows | FileCheck %s --check-prefixes=CHECK,FAULT && \
// RUN:   not --crash ./a.out hang && %rows | FileCheck %s --check-prefixes=CHECK,HANG && \
// RUN:   ./a.out fine && %rows | FileCheck %s --check-prefix=FINE || exit 1; done
// FINE-NOT: unfinished:
// TEXT: Launches not known to have finished before error 700 (cudaErrorIllegalAddress), oldest first
// TEXT-NEXT: oldest (ms) launches stream line what
// TEXT-NEXT: blame.cu:{{[0-9]+}} culprit
#include "cuda_must.h"

#include <csignal>
#include <string>
#include <thread>

__global__ void innocent() {}

/// It waits first, so that the launches behind it are accepted.
__global__ void culprit(long long Cycles, int *Target) {
  for (const long long Start = clock64(); clock64() - Start < Cycles;) {
  }
  *Target = 1;
}

/// Each of these is shown to have finished in another way.
void launchInnocents(int *Memory) {
  cudaStream_t Streams[4];
  cudaEvent_t Event = nullptr;
  int Value = 0;
  for (cudaStream_t &Stream : Streams)
    MUST(cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking));
  MUST(cudaEventCreate(&Event));
  culprit<<<1, 1, 0, Streams[0]>>>(0, Memory);
  MUST(cudaDeviceSynchronize());
  innocent<<<1, 1, 0, Streams[1]>>>();
  std::thread([&] { MUST(cudaStreamSynchronize(Streams[1])); }).join();
  innocent<<<1, 1, 0, Streams[2]>>>();
  MUST(cudaEventRecord(Event, Streams[2]));
  MUST(cudaEventSynchronize(Event));
  innocent<<<1, 1, 0, Streams[3]>>>();
  while (cudaStreamQuery(Streams[3]) == cudaErrorNotReady) {
  }
  innocent<<<1, 1>>>();
  MUST(cudaMemcpy(&Value, Memory, sizeof Value, cudaMemcpyDeviceToHost));
}

int main(int, char **Words) {
  const std::string Ending = Words[1];
  int *Memory = nullptr;
  MUST(cudaMalloc(&Memory, sizeof *Memory));
  launchInnocents(Memory);
  const long long Cycles = Ending == "hang" ? 2'000'000'000 : 200'000'000;
  // CHECK-NOT: unfinished:
  // CHECK: unfinished: blame.cu:[[@LINE+1]] culprit(long long, int*) launches=1
  culprit<<<1, 1>>>(Cycles, Ending == "fine" ? Memory : nullptr);
  for (int I = 0; I < 20; ++I)
    // CHECK-NEXT: unfinished: blame.cu:[[@LINE+1]] innocent() launches=20
    innocent<<<1, 1>>>();
  // CHECK-NOT: unfinished:
  // FAULT: note: a device failed
  // HANG: note: process {{[0-9]+}} did not finish
  if (Ending == "hang")
    std::raise(SIGKILL);
  if (Ending != "fault")
    return 0;
  // What the program does next changes nothing.
  MUST(cudaDeviceSynchronize() != cudaErrorIllegalAddress);
  cudaDeviceReset();
  innocent<<<1, 1>>>();
  cudaDeviceSynchronize();
}
