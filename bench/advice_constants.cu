// Workloads that measure two constants of the advice, each with a mended twin.
// None is like a test's case, so that the tests can judge the constants.
// Usage: a.out WORKLOAD [mended], which prints nanoseconds and a checksum, or
// a.out clock, which prints the cycles of all multiprocessors in a nanosecond.
#include "worker.h"

#include <map>
#include <string>

namespace {

constexpr unsigned Threads = 256;

// All arithmetic is on integers, so that twins must agree to the last bit.
__host__ __device__ unsigned scramble(unsigned Value) {
  Value = (Value ^ Value >> 15) * 0x2c1b3c6dU;
  return Value ^ Value >> 13;
}

__device__ unsigned threadIndex() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void fill(unsigned *Words) {
  Words[threadIndex()] = scramble(threadIndex());
}

__global__ void addUp(const unsigned *Words, unsigned *Sum) {
  atomicAdd(Sum, scramble(Words[threadIndex()] + threadIndex()));
}

/// Times the steps alone: filling and checking cost both twins the same.
template <typename Function>
void timeSteps(unsigned *Words, unsigned Count, unsigned Steps, Function Step) {
  fill<<<Count / Threads, Threads>>>(Words);
  MUST(cudaDeviceSynchronize());
  const double Start = nowNs();
  for (unsigned I = 0; I < Steps; ++I)
    Step(I);
  MUST(cudaDeviceSynchronize());
  const double Ns = nowNs() - Start;
  unsigned *OnDevice = nullptr;
  unsigned Sum = 0;
  MUST(cudaMalloc(&OnDevice, sizeof Sum));
  MUST(cudaMemset(OnDevice, 0, sizeof Sum));
  addUp<<<Count / Threads, Threads>>>(Words, OnDevice);
  MUST(cudaMemcpy(&Sum, OnDevice, sizeof Sum, cudaMemcpyDeviceToHost));
  MUST(cudaGetLastError());
  MUST(cudaFree(OnDevice));
  MUST(cudaFree(Words));
  printf("%.0f %u\n", Ns, Sum);
}

/// A tile of a matrix product, whose sums spill when launch bounds ask for
/// too many resident blocks.
template <int Resident>
__global__ void __launch_bounds__(Threads, Resident) tile(unsigned *Words) {
  constexpr int Side = 8;
  constexpr int Depth = 128;
  __shared__ unsigned Panel[Depth + Side][32];
  for (unsigned I = threadIdx.x; I < (Depth + Side) * 32; I += Threads)
    Panel[I / 32][I % 32] = scramble(I + blockIdx.x);
  __syncthreads();
  unsigned Sums[Side][Side] = {};
#pragma unroll 1
  for (int K = 0; K < Depth; ++K)
    for (int I = 0; I < Side; ++I)
      for (int J = 0; J < Side; ++J)
        Sums[I][J] +=
            Panel[K + I][threadIdx.x / 32] * Panel[K + J][threadIdx.x % 32];
  unsigned Result = Words[threadIndex()];
  for (const auto &Row : Sums)
    for (const unsigned Sum : Row)
      Result = Result * 31 + Sum;
  Words[threadIndex()] = Result;
}

/// A small array whose index differs between a warp's threads.
template <bool Mended> __global__ void histogram(unsigned *Words) {
  constexpr unsigned Bins = 8;
  unsigned Counts[Bins] = {};
  unsigned Value = Words[threadIndex()];
  for (int I = 0; I < 256; ++I) {
    Value = scramble(Value + I);
    if constexpr (Mended)
      for (unsigned Bin = 0; Bin < Bins; ++Bin)
        Counts[Bin] += Value % Bins == Bin;
    else
      ++Counts[Value % Bins];
  }
  for (const unsigned Count : Counts)
    Value = Value * 31 + Count;
  Words[threadIndex()] = Value;
}

/// A small array whose index is the same for all: a filter's ring buffer.
template <bool Mended> __global__ void ring(unsigned *Words) {
  constexpr int Length = 16;
  unsigned Past[Length] = {};
  unsigned Value = Words[threadIndex()];
#pragma unroll 1
  for (int Round = 0; Round < 32; ++Round)
#pragma unroll(Mended ? Length : 1)
    for (int I = 0; I < Length; ++I) {
      Value = scramble(Value + Past[I] + Past[(I + 11) % Length]);
      Past[I] = Value;
    }
  Words[threadIndex()] = Value;
}

/// An array too large for the caches, between two passes that could be one.
template <bool Mended> __global__ void staged(unsigned *Words) {
  constexpr int Length = 512;
  unsigned Value = Words[threadIndex()];
  unsigned Result = 0;
  if constexpr (Mended) {
    for (int I = 0; I < Length; ++I) {
      Value = scramble(Value + I);
      Result = Result * 31 + Value;
    }
  } else {
    unsigned Stage[Length];
#pragma unroll 4
    for (int I = 0; I < Length; ++I)
      Stage[I] = Value = scramble(Value + I);
#pragma unroll 4
    // NOLINTNEXTLINE(modernize-loop-convert): the index keeps it in memory
    for (int I = 0; I < Length; ++I)
      Result = Result * 31 + Stage[I];
  }
  Words[threadIndex()] = Result;
}

struct Generator {
  unsigned State[6];

  __device__ __forceinline__ unsigned next() {
    const unsigned Oldest = State[0] ^ State[0] >> 2;
    for (int I = 0; I < 4; ++I)
      State[I] = State[I + 1];
    State[4] ^= State[4] << 4 ^ Oldest ^ Oldest << 1;
    return State[4] + (State[5] += 362'437);
  }

  __device__ __noinline__ unsigned nextByCall() { return next(); }
};

/// An object that is on the stack because a call takes its address.
template <bool Mended> __global__ void call(unsigned *Words) {
  unsigned Value = Words[threadIndex()];
  Generator Random{{Value, 1, 2, 3, 4, 5}};
  for (int I = 0; I < 128; ++I)
    Value += scramble(Mended ? Random.next() : Random.nextByCall());
  Words[threadIndex()] = Value;
}

using Kernel = void (*)(unsigned *);

template <Kernel AsItWas, Kernel Twin> void useLocalMemory(bool Mended) {
  constexpr unsigned Count = 1 << 21;
  unsigned *Words = nullptr;
  MUST(cudaMalloc(&Words, Count * sizeof *Words));
  const Kernel Chosen = Mended ? Twin : AsItWas;
  timeSteps(Words, Count, 30,
            [=](unsigned) { Chosen<<<Count / Threads, Threads>>>(Words); });
}

/// Which words the host changes between two kernels. Each does so little that
/// the host's own work is small beside the faults.
enum class Pattern { First, Every, Edges, Random, Backwards };

template <Pattern Kind>
__host__ __device__ unsigned placeOf(unsigned I, unsigned Touches,
                                     unsigned Count, unsigned Step) {
  const unsigned Gap = Count / Touches;
  switch (Kind) {
  case Pattern::First:
  case Pattern::Every:
    return I;
  case Pattern::Edges:
    return I < Touches / 2 ? I : Count - Touches + I;
  case Pattern::Random:
    return scramble(Step * Touches + I + 1) % Count;
  case Pattern::Backwards:
    return Count - 1 - I * Gap;
  }
  return 0;
}

template <Pattern Kind>
__global__ void hostsStep(unsigned *Words, unsigned Touches, unsigned Count,
                          unsigned Step) {
  // Random places may coincide.
  if (threadIndex() < Touches)
    atomicAdd(&Words[placeOf<Kind>(threadIndex(), Touches, Count, Step)], 1);
}

__global__ void advance(unsigned *Words) {
  Words[threadIndex()] = scramble(Words[threadIndex()]);
}

/// The twin does the host's step in a kernel, as the advice says. It still
/// waits in each step, so that only the moving of memory is saved.
template <Pattern Kind, unsigned KiB, unsigned Touches, unsigned Steps>
void pingPong(bool Mended) {
  constexpr unsigned Count = KiB * 256;
  unsigned *Words = nullptr;
  MUST(cudaMallocManaged(&Words, Count * sizeof *Words));
  timeSteps(Words, Count, Steps, [=](unsigned Step) {
    if (Mended)
      hostsStep<Kind><<<(Touches + Threads - 1) / Threads, Threads>>>(
          Words, Touches, Count, Step);
    else
      for (unsigned I = 0; I < Touches; ++I)
        ++Words[placeOf<Kind>(I, Touches, Count, Step)];
    advance<<<Count / Threads, Threads>>>(Words);
    MUST(cudaDeviceSynchronize());
  });
}

/// From the attributes that the advice uses too.
void printClock(bool) {
  int KHz = 0;
  int Units = 0;
  MUST(cudaDeviceGetAttribute(&KHz, cudaDevAttrClockRate, 0));
  MUST(cudaDeviceGetAttribute(&Units, cudaDevAttrMultiProcessorCount, 0));
  printf("%f\n", 1e-6 * KHz * Units);
}

} // namespace

int main(int Count, char **Words) {
  const std::map<std::string, void (*)(bool)> Workloads{
      {"clock", printClock},
      {"tile", useLocalMemory<tile<4>, tile<2>>},
      {"histogram", useLocalMemory<histogram<false>, histogram<true>>},
      {"ring", useLocalMemory<ring<false>, ring<true>>},
      {"staged", useLocalMemory<staged<false>, staged<true>>},
      {"call", useLocalMemory<call<false>, call<true>>},
      {"counter", pingPong<Pattern::First, 4, 1, 500>},
      {"table", pingPong<Pattern::Every, 256, 65'536, 200>},
      {"halo", pingPong<Pattern::Edges, 16'384, 4'096, 200>},
      {"scatter", pingPong<Pattern::Random, 131'072, 64, 20>},
      {"column", pingPong<Pattern::Backwards, 32'768, 2'048, 10>}};
  MUST(Count < 2);
  Workloads.at(Words[1])(Count > 2);
}
