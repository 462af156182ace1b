// Lines whose totals light mode has to estimate. Each kernel runs for about a
// microsecond more than it spins.
#include "spin.h"
#include "worker.h"

#include <random>

namespace {

constexpr int Count = 20'000;

void pause(double Ns) {
  for (const double Start = nowNs(); nowNs() - Start < Ns;) {
  }
}

void steady() {
  for (int I = 0; I < Count; ++I)
    spin<<<1, 32>>>(9'200);
}

void long100us() {
  for (int I = 0; I < Count / 10; ++I)
    spin<<<1, 32>>>(99'000);
}

void period2() {
  for (int I = 0; I < Count; ++I)
    spin<<<1, 32>>>(I % 2 ? 9'200 : 49'000);
}

void period7() {
  for (int I = 0; I < Count; ++I)
    spin<<<1, 32>>>(9'200 + I % 7 * 5'000);
}

void period64() {
  for (int I = 0; I < Count; ++I)
    spin<<<1, 32>>>(I % 64 ? 9'200 : 99'000);
}

void atRandom() {
  std::mt19937 Random(1);
  for (int I = 0; I < Count; ++I)
    spin<<<1, 32>>>(9'200 + Random() % 20'000);
}

void eachAwaited(cudaStream_t Stream) {
  for (int I = 0; I < Count / 2; ++I) {
    spin<<<1, 32, 0, Stream>>>(9'200);
    MUST(cudaStreamSynchronize(Stream));
  }
}

void eachAwaitedOnDefault() {
  for (int I = 0; I < Count / 2; ++I) {
    spin<<<1, 32>>>(9'200);
    MUST(cudaDeviceSynchronize());
  }
}

/// The host sets the pace, and never waits.
template <int PeriodUs> void paced(cudaStream_t Stream) {
  for (int I = 0; I < Count / 2; ++I) {
    const double Start = nowNs();
    spin<<<1, 32, 0, Stream>>>(9'200);
    pause(PeriodUs * 1e3 - (nowNs() - Start));
  }
  MUST(cudaStreamSynchronize(Stream));
}

void copies(cudaStream_t Stream) {
  constexpr size_t Bytes = 4 << 20;
  void *OnHost = nullptr;
  void *OnDevice = nullptr;
  MUST(cudaMallocHost(&OnHost, Bytes));
  MUST(cudaMalloc(&OnDevice, Bytes));
  for (int I = 0; I < 500; ++I)
    MUST(cudaMemcpyAsync(OnDevice, OnHost, Bytes, cudaMemcpyHostToDevice,
                         Stream));
  MUST(cudaStreamSynchronize(Stream));
  for (int I = 0; I < 500; ++I)
    MUST(cudaMemcpy(OnHost, OnDevice, Bytes, cudaMemcpyDeviceToHost));
}

} // namespace

int main() {
  cudaStream_t Stream = nullptr;
  MUST(cudaStreamCreate(&Stream));
  for (const auto Case : {steady, long100us, period2, period7, period64,
                          atRandom, eachAwaitedOnDefault})
    Case();
  eachAwaited(Stream);
  paced<12>(Stream);
  paced<14>(Stream);
  paced<17>(Stream);
  paced<30>(Stream);
  copies(Stream);
}
