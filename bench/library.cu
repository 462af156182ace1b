// The library case of run_time.py: steps of training in which cuBLAS's products
// take turns with the program's own kernels, and the GPU sets the pace.
#include "worker.h"

#include <cublas_v2.h>

namespace {

constexpr int Rows = 4096;
constexpr int Width = 768;
constexpr int Layers = 120;
constexpr int Block = 256;
cublasHandle_t Blas;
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
  MUST(cublasSgemm(Blas, CUBLAS_OP_T, CUBLAS_OP_N, Columns, Rows, Width, &One,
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
  MUST(cublasCreate(&Blas));
  MUST(cublasSetMathMode(Blas, CUBLAS_TF32_TENSOR_OP_MATH));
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
