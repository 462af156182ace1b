// However contexts and the program end, it runs as it does plain, and what was
// counted is kept. The argument lists the steps, a letter each.
// REQUIRES: gpu
// RUN: %enter && %nvcc -arch=native -lineinfo %s -lcuda
// DEFINE: %{counts} = timeout 60 ./a.out $steps && %rows profiled counters | grep 'number.* profiled=[1-9] counters=[a-z]'
// RUN: for metrics in ipc stalls accesses advice; do \
// RUN:   for steps in kr krkrr kkRkk ckd ckckod kckdkr pklkz kX Kr.kr ck.d 'k busy'; do \
// RUN:   export GPUINSTR_METRICS=$metrics && %{counts} || exit 1; done; done
// RUN: ./a.out k.k && %rows | grep 'note: launches get no counters once the program is exiting'
//
// RUN: for mode in trace light; do for steps in krkrr ckckod pklkz Kr.kr; do \
// RUN:   GPUINSTR_METRICS= GPUINSTR_MODE=$mode timeout 60 ./a.out $steps || exit 1; done; done
//
// Each other CUPTI gives the same count, or is refused as the commands say.
// RUN: for cupti in %cuptis; do export GPUINSTR_CUPTI=$cupti GPUINSTR_METRICS=all && ./a.out kkkkkkkkkkr 2> said && \
// RUN:   if gpuinstr counters ipc; then %rows counters | grep 'inst_executed:[1-9]' | grep 'gst_efficiency:100,'; \
// RUN:   else grep 'no counters are collected: CUPTI' said; fi || exit 1; done
#include "cuda_must.h"

#include <cctype>
#include <cuda.h>
#include <thread>
#include <unistd.h>

__global__ void number(int *Values) {
  Values[blockIdx.x * blockDim.x + threadIdx.x] = static_cast<int>(threadIdx.x);
}

static void launch() {
  int *Values = nullptr;
  int Last = 0;
  MUST(cudaMalloc(&Values, 1024 * sizeof Last));
  number<<<4, 256>>>(Values);
  MUST(cudaMemcpy(&Last, Values + 1023, sizeof Last, cudaMemcpyDeviceToHost));
  MUST(cudaFree(Values));
  must(Last - 255, "the kernel", __LINE__);
}

static CUcontext newContext() {
  CUcontext Context = nullptr;
#if CUDA_VERSION >= 13000
  MUST(cuCtxCreate(&Context, nullptr, 0, 0));
#else
  MUST(cuCtxCreate(&Context, 0, 0));
#endif
  return Context;
}

static void takeStep(char Step) {
  static CUcontext Own[8];
  static int Oldest = 0;
  static int End = 0;
  CUcontext Primary = nullptr;
  switch (Step) {
  case 'k':
    return launch();
  case 'r':
    return MUST(cudaDeviceReset());
  case 'c':
    Own[End++] = newContext();
    return;
  case 'd':
    return MUST(cuCtxDestroy(Own[--End]));
  case 'o':
    return MUST(cuCtxDestroy(Own[Oldest++]));
  case 'p':
    MUST(cuDevicePrimaryCtxRetain(&Primary, 0));
    return MUST(cuCtxSetCurrent(Primary));
  case 'l':
    return MUST(cuDevicePrimaryCtxRelease(0));
  case 'z':
    return MUST(cuDevicePrimaryCtxReset(0));
  default:
    std::exit(0);
  }
}

/// A capital's step is taken by another thread. Those after a dot are taken by
/// a static destructor.
static void takeSteps(const char *Steps) {
  struct AtExit {
    const char *Steps;
    ~AtExit() { takeSteps(Steps); }
  };
  for (; *Steps && *Steps != '.'; ++Steps)
    if (std::isupper(*Steps))
      std::thread(takeStep, static_cast<char>(std::tolower(*Steps))).join();
    else
      takeStep(*Steps);
  if (*Steps)
    static const AtExit Last{Steps + 1};
}

/// Leaves while another thread's launch is being counted.
static void exitDuringLaunches() {
  int *Values = nullptr;
  MUST(cudaMalloc(&Values, 1024 * sizeof *Values));
  std::thread([Values] {
    for (int I = 0; I < 30; ++I)
      number<<<4, 256>>>(Values);
  }).detach();
  usleep(20'000);
}

int main(int Count, char **Words) {
  MUST(cuInit(0));
  takeSteps(Words[1]);
  if (Count > 2)
    exitDuringLaunches();
}
