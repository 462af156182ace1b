// The library case of run_time.py: steps of training in which cuBLAS's products
// take turns with the program's own kernels, and the GPU sets the pace.
#include "worker.h"

// Declared here, because the CUDA toolkit that the linter uses has no cuBLAS.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int cublasCreate_v2(void **Handle);
int cublasSetMathMode(void *Handle, int Mode);
int cublasSgemm_v2(void *Handle, int OnA, int OnB, int M, int N, int K,
                   const float *Alpha, const float *A, int StrideA,
                   const float *B, int StrideB, const float *Beta, float *C,
                   int StrideC);
}
// NOLINTEND(readability-identifier-naming)

namespace {

constexpr int Rows = 4096;
constexpr int Width = 768;
constexpr int Layers = 120;
constexpr int Block = 256;
void *Blas;
constexpr int AsItIs = 0, Transposed = 1, WithTf32 = 3;
float *Values;
float *Products;
float *Weights;

__global__ void squash(float *To, const float *From) {
  const unsigned At = blockIdx.x * blockDim.x + threadIdx.x;
  To[At] = tanhf(From[At]);
}

void multiply(int Columns) {
  const float One = 1;
  const float Zero = 0;
  MUST(cublasSgemm_v2(Blas, Transposed, AsItIs, Columns, Rows, Width, &One,
                      Weights, Width, Values, Width, &Zero, Products, Columns));
}

void step() {
  for (int Layer = 0; Layer < Layers; ++Layer) {
    multiply(4 * Width);
    squash<<<4 * Rows * Width / Block, Block>>>(Products, Products);
    multiply(Width);
    squash<<<Rows * Width / Block, Block>>>(Values, Products);
  }
  MUST(cudaDeviceSynchronize());
}

float *zeros(size_t Count) {
  float *Memory = nullptr;
  MUST(cudaMalloc(&Memory, Count * sizeof(float)));
  MUST(cudaMemset(Memory, 0, Count * sizeof(float)));
  return Memory;
}

} // namespace

int main(int, char **Arguments) {
  MUST(cublasCreate_v2(&Blas));
  MUST(cublasSetMathMode(Blas, WithTf32));
  Values = zeros(size_t{Rows} * Width);
  Products = zeros(size_t{4} * Rows * Width);
  Weights = zeros(size_t{4} * Width * Width);
  serve(Arguments, [](const char *, double Share) {
    const long Steps = Share < 1 ? 1 : 4;
    for (long Done = 0; Done < Steps; ++Done)
      step();
    return Steps;
  });
}
