// As steps.c. Given an argument, a step replays a graph of one kernel.
#include "cuda_must.h"

#include <nvtx3/nvToolsExt.h>

__global__ void add() {}

int main(int Count, char ** /*Words*/) {
  cudaStream_t Stream = nullptr;
  cudaGraphExec_t Replayed = nullptr;
  MUST(cudaStreamCreate(&Stream));
  if (cudaGraph_t Graph = nullptr; Count > 1) {
    MUST(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
    add<<<1, 1, 0, Stream>>>();
    MUST(cudaStreamEndCapture(Stream, &Graph));
    MUST(cudaGraphInstantiate(&Replayed, Graph, 0));
  }
  long Step = 0;
  for (char Text[32]; std::fgets(Text, sizeof Text, stdin);) {
    for (long Left = std::strtol(Text, nullptr, 10); Left > 0; --Left) {
      std::snprintf(Text, sizeof Text, "step \"%ld\"", ++Step);
      nvtxRangePushA(Text);
      if (Replayed)
        MUST(cudaGraphLaunch(Replayed, Stream));
      else
        add<<<1, 1, 0, Stream>>>();
      nvtxRangePop();
    }
    MUST(cudaStreamSynchronize(Stream));
    std::printf("%ld\n", Step);
    std::fflush(stdout);
  }
}
