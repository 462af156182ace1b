// The CUDA cases of run_time.py.
#include "spin.h"
#include "worker.h"

#include <array>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int GraphNodes = 200;
std::array<cudaStream_t, 8> Streams;
cudaGraphExec_t Replayed;
void *OnHost;
void *OnDevice;

__global__ void nothing() {}

long launchNothing(cudaStream_t Stream, long Count) {
  for (long I = 0; I < Count; ++I)
    nothing<<<1, 32, 0, Stream>>>();
  return Count;
}

long launchFromThreads(long Count) {
  std::vector<std::thread> Threads;
  Threads.reserve(Streams.size());
  for (cudaStream_t Stream : Streams)
    Threads.emplace_back(launchNothing, Stream, Count / Streams.size());
  for (std::thread &Thread : Threads)
    Thread.join();
  return Count;
}

long issue(const std::string &Case, long Count) {
  if (Case == "empty")
    return launchNothing(Streams[0], Count);
  if (Case == "default")
    return launchNothing(nullptr, Count);
  if (Case == "threads")
    return launchFromThreads(Count);
  if (Case == "10us")
    for (long I = 0; I < Count; ++I)
      spin<<<1, 32, 0, Streams[0]>>>(9'000);
  if (Case == "graph")
    for (long I = 0; I < Count / GraphNodes; ++I)
      MUST(cudaGraphLaunch(Replayed, Streams[0]));
  if (Case == "copy")
    for (long I = 0; I < Count; ++I)
      MUST(cudaMemcpyAsync(OnDevice, OnHost, 256, cudaMemcpyHostToDevice,
                           Streams[0]));
  return Count;
}

} // namespace

int main(int, char **Arguments) {
  for (cudaStream_t &Stream : Streams)
    MUST(cudaStreamCreate(&Stream));
  MUST(cudaMallocHost(&OnHost, 256));
  MUST(cudaMalloc(&OnDevice, 256));
  cudaGraph_t Graph = nullptr;
  MUST(cudaStreamBeginCapture(Streams[0], cudaStreamCaptureModeGlobal));
  launchNothing(Streams[0], GraphNodes);
  MUST(cudaStreamEndCapture(Streams[0], &Graph));
  MUST(cudaGraphInstantiate(&Replayed, Graph));
  serve(Arguments, [](const char *Case, double Share) {
    const long Operations = issue(Case, static_cast<long>(9600 * Share));
    const bool IsOnFirst =
        strcmp(Case, "default") != 0 && strcmp(Case, "threads") != 0;
    MUST(IsOnFirst ? cudaStreamSynchronize(Streams[0])
                   : cudaDeviceSynchronize());
    return Operations;
  });
}
