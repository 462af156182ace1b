// A program with some of everything that makes times noisy: pinned and pageable
// copies, a fill, and kernels that are tiny, launched once, or repeated.
#include "worker.h"

#include <vector>

namespace {

constexpr int Rounds = 1000;
constexpr int Count = 1 << 22;
constexpr size_t Bytes = Count * sizeof(float);

__global__ void start(float *Values) { *Values = 1; }

__global__ void scale(float *Values) {
  Values[blockIdx.x * 256 + threadIdx.x] *= 2;
}

__global__ void iterate(float *Values, int Times) {
  float Value = Values[blockIdx.x * 256 + threadIdx.x];
  for (int I = 0; I < Times; ++I)
    Value = Value * Value + 0.25F;
  Values[blockIdx.x * 256 + threadIdx.x] = Value;
}

} // namespace

int main() {
  std::vector<float> Pageable(Count);
  float *Pinned = nullptr;
  float *Values = nullptr;
  MUST(cudaMallocHost(&Pinned, Bytes));
  MUST(cudaMalloc(&Values, Bytes));
  MUST(cudaMemset(Values, 0, Bytes));
  MUST(cudaMemcpy(Values, Pageable.data(), Bytes, cudaMemcpyDefault));
  scale<<<Count / 256, 256>>>(Values);
  for (int Step = 0; Step < 20; ++Step) {
    start<<<1, 1>>>(Values);
    iterate<<<Count / 256, 256>>>(Values, Rounds);
    MUST(cudaMemcpy(Pinned, Values, 4, cudaMemcpyDefault));
  }
  MUST(cudaMemcpy(Pinned, Values, Bytes, cudaMemcpyDefault));
}
