// Filters a film twice: frame by frame, and then in three streams, so that
// copies and kernels overlap. The difference shows on the timeline.
//
//   gpuinstr-cc nvcc -O2 -lineinfo pipeline.cu && ./a.out
//   gpuinstr html -o pipeline.html
#include <gpuinstr.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(Call) check(Call, #Call, __LINE__)

constexpr int Side = 2048;
constexpr int Frames = 12;
constexpr int Lanes = 3;
constexpr size_t Pixels = size_t{Side} * Side;
constexpr size_t Bytes = sizeof(float) * Pixels;

static void check(cudaError_t Status, const char *What, int Line) {
  if (Status != cudaSuccess) {
    std::fprintf(stderr, "line %d: %s: %s\n", Line, What,
                 cudaGetErrorString(Status));
    std::exit(1);
  }
}

__global__ void blur(const float *In, float *Out) {
  const int At = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int Row = At / Side;
  float Sum = 0;
  for (int Down = -8; Down <= 8; ++Down)
    Sum += In[min(max(Row + Down, 0), Side - 1) * Side + At % Side];
  Out[At] = Sum / 17;
}

__global__ void grade(float *Image) {
  const unsigned At = blockIdx.x * blockDim.x + threadIdx.x;
  float Value = Image[At];
#pragma unroll 50
  for (int Round = 0; Round < 1000; ++Round)
    Value = Value * (1.25F - 0.25F * Value);
  Image[At] = Value;
}

struct Lane {
  cudaStream_t Stream = nullptr;
  float *In = nullptr;
  float *Out = nullptr;

  Lane() {
    CHECK(cudaStreamCreate(&Stream));
    CHECK(cudaMalloc(&In, Bytes));
    CHECK(cudaMalloc(&Out, Bytes));
  }
  Lane(const Lane &) = delete;
  ~Lane() {
    CHECK(cudaFree(In));
    CHECK(cudaFree(Out));
    CHECK(cudaStreamDestroy(Stream));
  }

  void filter(float *Frame) const {
    GPUINSTR_RANGE("frame");
    CHECK(cudaMemcpyAsync(In, Frame, Bytes, cudaMemcpyDefault, Stream));
    blur<<<Pixels / 256, 256, 0, Stream>>>(In, Out);
    grade<<<Pixels / 256, 256, 0, Stream>>>(Out);
    CHECK(cudaMemcpyAsync(Frame, Out, Bytes, cudaMemcpyDefault, Stream));
  }
};

static void filterInTurn(float *Film) {
  GPUINSTR_RANGE("in turn");
  const Lane Only;
  for (int Frame = 0; Frame < Frames; ++Frame) {
    Only.filter(Film + Frame * Pixels);
    CHECK(cudaStreamSynchronize(Only.Stream));
  }
}

static void filterAtOnce(float *Film) {
  GPUINSTR_RANGE("at once");
  const Lane All[Lanes];
  for (int Frame = 0; Frame < Frames; ++Frame)
    All[Frame % Lanes].filter(Film + Frame * Pixels);
  CHECK(cudaDeviceSynchronize());
}

int main() {
  std::vector<float> Pageable(Frames * Pixels, 0.5F);
  float *Pinned = nullptr;
  CHECK(cudaMallocHost(&Pinned, Frames * Bytes));
  std::copy(Pageable.begin(), Pageable.end(), Pinned);
  filterInTurn(Pageable.data());
  filterAtOnce(Pinned);
  std::printf("the last pixel: %.3f and %.3f\n", Pageable.back(),
              Pinned[Frames * Pixels - 1]);
  CHECK(cudaFreeHost(Pinned));
}
