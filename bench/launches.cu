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
constexpr int StepNodes = 64;
cudaGraphExec_t Replayed;
cudaGraphExec_t Step;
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
  if (Case == "steps")
    for (long I = 0; I < Count / StepNodes; ++I) {
      MUST(cudaGraphLaunch(Step, Streams[0]));
      MUST(cudaStreamSynchronize(Streams[0]));
    }
  if (Case == "copy")
    for (long I = 0; I < Count; ++I)
      MUST(cudaMemcpyAsync(OnDevice, OnHost, 256, cudaMemcpyHostToDevice,
                           Streams[0]));
  return Count;
}

template <typename Action> cudaGraphExec_t graphOf(Action Launch) {
  cudaGraph_t Graph = nullptr;
  cudaGraphExec_t Made = nullptr;
  MUST(cudaStreamBeginCapture(Streams[0], cudaStreamCaptureModeGlobal));
  Launch();
  MUST(cudaStreamEndCapture(Streams[0], &Graph));
  MUST(cudaGraphInstantiate(&Made, Graph));
  return Made;
}

} // namespace

int main(int, char **Arguments) {
  for (cudaStream_t &Stream : Streams)
    MUST(cudaStreamCreate(&Stream));
  MUST(cudaMallocHost(&OnHost, 256));
  MUST(cudaMalloc(&OnDevice, 256));
  serve(Arguments, [](const char *Case, double Share) {
    // A graph needs CUPTI, so the cases before the first graph run without one.
    if (!Replayed &&
        (strcmp(Case, "graph") == 0 || strcmp(Case, "steps") == 0)) {
      Replayed = graphOf([] { launchNothing(Streams[0], GraphNodes); });
      Step = graphOf([] {
        for (int I = 0; I < StepNodes; ++I)
          spin<<<1, 32, 0, Streams[0]>>>(1'500);
      });
    }
    const long Operations = issue(Case, static_cast<long>(9600 * Share));
    const bool IsOnFirst =
        strcmp(Case, "default") != 0 && strcmp(Case, "threads") != 0;
    MUST(IsOnFirst ? cudaStreamSynchronize(Streams[0])
                   : cudaDeviceSynchronize());
    return Operations;
  });
}
