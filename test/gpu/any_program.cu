// In every mode these behave as the plain program does, with exact counts.
// REQUIRES: gpu
// RUN: %enter && nvcc -I%inputs %s -lcuda -o plain && %nvcc %s -lcuda
// RUN: for mode in trace profile light; do export GPUINSTR_MODE=$mode; \
// RUN:   %same ./plain ::: ./a.out | FileCheck %s --check-prefix=OUT && \
// RUN:   %rows calls failed captured > $mode && FileCheck %s < $mode || exit 1; done
// RUN: cat trace profile | FileCheck %s --check-prefix=TIMED
// TIMED-COUNT-2: lost=0 untimed=0 complete=true,true
// OUT: status 0
#include "cuda_must.h"

#include <atomic>
#include <cuda.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

__global__ void nothing() {}

struct OutsideMain {
  // CHECK: any_program.cu:[[@LINE+1]] kernel <<<>>> nothing() calls=1 failed=0
  OutsideMain() { nothing<<<1, 1>>>(); }
  // CHECK: any_program.cu:[[@LINE+1]] kernel <<<>>> nothing() calls=
  ~OutsideMain() { nothing<<<1, 1>>>(); }
} Static;

void launchAndWait(int Times) {
  for (int I = 0; I < Times; ++I)
    // CHECK: any_program.cu:[[@LINE+1]] kernel <<<>>> nothing() calls=7000 failed=0
    nothing<<<1, 1>>>();
  MUST(cudaDeviceSynchronize());
}

/// Events that a profiler holds die with the context, probe or no probe.
void resetTheDevice() {
  cudaError_t (*const volatile Unprobed)() = cudaDeviceReset;
  for (const bool IsProbed : {true, false}) {
    launchAndWait(100);
    // CHECK: any_program.cu:[[@LINE+1]] kernel <<<>>> nothing() calls=2 failed=0
    nothing<<<1, 1>>>();
    MUST(IsProbed ? cudaDeviceReset() : Unprobed());
  }
  launchAndWait(100);
}

void useSeveralContexts() {
  CUcontext Contexts[3];
  for (CUcontext &Context : Contexts)
#if CUDA_VERSION >= 13000
    MUST(cuCtxCreate(&Context, nullptr, 0, 0));
#else
    MUST(cuCtxCreate(&Context, 0, 0));
#endif
  for (CUcontext Context : Contexts) {
    MUST(cuCtxSetCurrent(Context));
    launchAndWait(100);
  }
  for (CUcontext Context : Contexts)
    MUST(cuCtxDestroy(Context));
  MUST(cudaSetDevice(0));
}

void useManyThreads() {
  std::vector<std::thread> Threads(64);
  for (std::thread &Thread : Threads)
    Thread = std::thread(launchAndWait, 100);
  for (std::thread &Thread : Threads)
    Thread.join();
}

/// A query at the wrong moment, on any thread, would spoil the capture.
void capture(cudaStreamCaptureMode Mode) {
  cudaStream_t Captured = nullptr;
  cudaStream_t Other = nullptr;
  cudaGraph_t Graph = nullptr;
  size_t Nodes = 0;
  MUST(cudaStreamCreateWithFlags(&Captured, cudaStreamNonBlocking));
  MUST(cudaStreamCreateWithFlags(&Other, cudaStreamNonBlocking));
  const auto LaunchBeside = [&] {
    for (int I = 0; I < 100; ++I)
      // CHECK: any_program.cu:[[@LINE+1]] kernel <<<>>> nothing() calls=900 failed=0 captured=0
      nothing<<<1, 1, 0, Other>>>();
  };
  LaunchBeside();
  MUST(cudaStreamBeginCapture(Captured, Mode));
  for (int I = 0; I < 50; ++I)
    // CHECK: any_program.cu:[[@LINE+1]] kernel <<<>>> nothing() calls=0 failed=0 captured=150
    nothing<<<1, 1, 0, Captured>>>();
  LaunchBeside();
  std::thread(LaunchBeside).join();
  MUST(cudaStreamEndCapture(Captured, &Graph));
  MUST(cudaGraphGetNodes(Graph, nullptr, &Nodes));
  std::printf("%zu nodes, last error %d\n", Nodes, cudaGetLastError());
  MUST(cudaDeviceSynchronize());
}

void forkAfterStart() {
  int Status = 0;
  std::fflush(stdout);
  if (fork() == 0) {
    // CHECK: any_program.cu:[[@LINE+1]] sync cudaDeviceSynchronize calls=1 failed=1
    const cudaError_t Error = cudaDeviceSynchronize();
    std::exit(Error);
  }
  wait(&Status);
  std::printf("the child ended with %d\n", Status);
}

int main() {
  resetTheDevice();
  useSeveralContexts();
  useManyThreads();
  for (const auto Mode :
       {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal,
        cudaStreamCaptureModeRelaxed})
    capture(Mode);
  forkAfterStart();
}
