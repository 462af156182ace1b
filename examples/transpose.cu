// Transposes a matrix in three steps; docs/tutorial.md goes through them.
//
//   gpuinstr-cc nvcc -O2 -lineinfo -arch=native transpose.cu
//   gpuinstr run --metrics advice -- ./a.out naive
//   gpuinstr advise
#include <cstdio>
#include <cstdlib>
#include <string>

#define CHECK(Call) check(Call, #Call, __LINE__)

constexpr unsigned Side = 4096;
constexpr unsigned Tile = 32;
/// A block has Tile x Rows threads, and each moves Tile / Rows elements.
constexpr unsigned Rows = 8;
constexpr int Repeats = 100;
constexpr size_t Bytes = sizeof(float) * Side * Side;

static void check(cudaError_t Status, const char *What, int Line) {
  if (Status != cudaSuccess) {
    std::fprintf(stderr, "line %d: %s: %s\n", Line, What,
                 cudaGetErrorString(Status));
    std::exit(1);
  }
}

/// Step 1. A warp reads along a row, and so writes down a column.
__global__ void naive(const float *In, float *Out) {
  const unsigned X = blockIdx.x * Tile + threadIdx.x;
  const unsigned Y = blockIdx.y * Tile + threadIdx.y;
  for (unsigned Row = 0; Row < Tile; Row += Rows)
    Out[X * Side + Y + Row] = In[(Y + Row) * Side + X];
}

/// Step 2, with no padding: the turn is made in shared memory, so that both
/// matrices are walked along their rows. Step 3, with one column of padding:
/// the elements of a tile's column then lie in different banks.
template <unsigned Padding> __global__ void tiled(const float *In, float *Out) {
  __shared__ float Held[Tile][Tile + Padding];
  const unsigned InX = blockIdx.x * Tile + threadIdx.x;
  const unsigned InY = blockIdx.y * Tile + threadIdx.y;
  for (unsigned Row = 0; Row < Tile; Row += Rows)
    Held[threadIdx.y + Row][threadIdx.x] = In[(InY + Row) * Side + InX];
  __syncthreads();
  const unsigned OutX = blockIdx.y * Tile + threadIdx.x;
  const unsigned OutY = blockIdx.x * Tile + threadIdx.y;
  for (unsigned Row = 0; Row < Tile; Row += Rows)
    Out[(OutY + Row) * Side + OutX] = Held[threadIdx.x][threadIdx.y + Row];
}

static bool isTransposed(const float *Matrix) {
  for (unsigned At = 0; At < Side * Side; ++At) {
    const unsigned From = At % Side * Side + At / Side;
    if (Matrix[At] != static_cast<float>(From))
      return false;
  }
  return true;
}

int main(int Count, char **Words) {
  const std::string Step = Count == 2 ? Words[1] : "";
  if (Step != "naive" && Step != "tiled" && Step != "padded") {
    std::fprintf(stderr, "usage: %s naive|tiled|padded\n", Words[0]);
    return 2;
  }
  float *Matrix = nullptr;
  float *In = nullptr;
  float *Out = nullptr;
  CHECK(cudaMallocHost(&Matrix, Bytes));
  CHECK(cudaMalloc(&In, Bytes));
  CHECK(cudaMalloc(&Out, Bytes));
  for (unsigned At = 0; At < Side * Side; ++At)
    Matrix[At] = static_cast<float>(At);
  CHECK(cudaMemcpy(In, Matrix, Bytes, cudaMemcpyHostToDevice));

  const dim3 Grid(Side / Tile, Side / Tile);
  const dim3 Block(Tile, Rows);
  for (int I = 0; I < Repeats; ++I) {
    if (Step == "naive")
      naive<<<Grid, Block>>>(In, Out);
    else if (Step == "tiled")
      tiled<0><<<Grid, Block>>>(In, Out);
    else
      tiled<1><<<Grid, Block>>>(In, Out);
  }
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(Matrix, Out, Bytes, cudaMemcpyDeviceToHost));

  const bool IsRight = isTransposed(Matrix);
  std::printf("%s: %s\n", Step.c_str(), IsRight ? "transposed" : "wrong");
  CHECK(cudaFree(Out));
  CHECK(cudaFree(In));
  CHECK(cudaFreeHost(Matrix));
  return IsRight ? 0 : 1;
}
