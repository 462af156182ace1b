// Launches directly, from short-lived threads and through graphs, with streams
// and graphs made and destroyed all along. Prints its memory after each tenth.
#include "worker.h"

#include <fstream>
#include <thread>

namespace {

/// A round makes 10,000 launches.
constexpr int Direct = 1900;
constexpr int InThread = 100;
constexpr int Nodes = 200;
constexpr int Replays = 40;

__global__ void count(unsigned long long *Total) { atomicAdd(Total, 1); }

void runRound(unsigned long long *Total) {
  cudaStream_t Stream = nullptr;
  cudaGraph_t Graph = nullptr;
  cudaGraphExec_t Replayed = nullptr;
  MUST(cudaStreamCreate(&Stream));
  MUST(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
  for (int I = 0; I < Nodes; ++I)
    count<<<1, 1, 0, Stream>>>(Total);
  MUST(cudaStreamEndCapture(Stream, &Graph));
  MUST(cudaGraphInstantiate(&Replayed, Graph));
  for (int I = 0; I < Replays; ++I)
    MUST(cudaGraphLaunch(Replayed, Stream));
  for (int I = 0; I < Direct; ++I)
    count<<<1, 1, 0, Stream>>>(Total);
  std::thread([=] {
    for (int I = 0; I < InThread; ++I)
      count<<<1, 1, 0, Stream>>>(Total);
  }).join();
  MUST(cudaStreamSynchronize(Stream));
  MUST(cudaGraphExecDestroy(Replayed));
  MUST(cudaGraphDestroy(Graph));
  MUST(cudaStreamDestroy(Stream));
}

} // namespace

int main(int, char **Arguments) {
  const long Rounds = std::strtol(Arguments[1], nullptr, 10) / 10'000;
  unsigned long long *Total = nullptr;
  MUST(cudaMalloc(&Total, sizeof *Total));
  MUST(cudaMemset(Total, 0, sizeof *Total));
  for (long Round = 1; Round <= Rounds; ++Round) {
    runRound(Total);
    if (Round % (Rounds / 10) != 0)
      continue;
    unsigned long long Ran = 0;
    size_t Free = 0;
    size_t All = 0;
    long Pages = 0;
    MUST(cudaMemcpy(&Ran, Total, sizeof Ran, cudaMemcpyDeviceToHost));
    MUST(cudaMemGetInfo(&Free, &All));
    std::ifstream("/proc/self/statm") >> Pages >> Pages;
    std::printf("%llu %ld %zu\n", Ran, Pages / 256, (All - Free) >> 20);
  }
}
