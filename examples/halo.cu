// Lets heat spread over a plate that is shared out in strips among MPI ranks.
// Their edge rows pass through the host, so any MPI will do.
//
//   gpuinstr-cc nvcc -ccbin mpicxx halo.cu && mpirun -n 2 ./a.out
//   gpuinstr report
#include <mpi.h>

#include <cstdio>
#include <utility>

#define CHECK(Call) check(Call, #Call, __LINE__)

constexpr int Width = 4096;
constexpr int Rows = 4096;
constexpr int Steps = 100;
constexpr size_t RowBytes = sizeof(float) * Width;

static void check(cudaError_t Status, const char *What, int Line) {
  if (Status != cudaSuccess) {
    std::fprintf(stderr, "line %d: %s: %s\n", Line, What,
                 cudaGetErrorString(Status));
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

// Rows 0 and Rows + 1 of a strip are copies of its neighbours' edges.
__global__ void spread(const float *From, float *To) {
  const size_t X = blockIdx.x * blockDim.x + threadIdx.x;
  const size_t At = (size_t{blockIdx.y} + 1) * Width + X;
  if (X > 0 && X < Width - 1)
    To[At] =
        (From[At - 1] + From[At + 1] + From[At - Width] + From[At + Width]) / 4;
}

// Beyond the plate's top and bottom it is hot.
static void passRow(float *Strip, size_t Own, int To, size_t Halo, int From,
                    float *Row) {
  CHECK(cudaMemcpy(Row, Strip + Own * Width, RowBytes, cudaMemcpyDefault));
  MPI_Sendrecv_replace(Row, Width, MPI_FLOAT, To, 0, From, 0, MPI_COMM_WORLD,
                       MPI_STATUS_IGNORE);
  for (int X = 0; From == MPI_PROC_NULL && X < Width; ++X)
    Row[X] = 100;
  CHECK(cudaMemcpy(Strip + Halo * Width, Row, RowBytes, cudaMemcpyDefault));
}

int main() {
  int Rank = 0;
  int Ranks = 0;
  int Devices = 0;
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Ranks);
  CHECK(cudaGetDeviceCount(&Devices));
  CHECK(cudaSetDevice(Rank % Devices));
  const int Above = Rank > 0 ? Rank - 1 : MPI_PROC_NULL;
  const int Below = Rank + 1 < Ranks ? Rank + 1 : MPI_PROC_NULL;

  float *Now = nullptr;
  float *Next = nullptr;
  float *Row = nullptr;
  CHECK(cudaMallocHost(&Row, RowBytes));
  for (float **Strip : {&Now, &Next}) {
    CHECK(cudaMalloc(Strip, RowBytes * (Rows + 2)));
    CHECK(cudaMemset(*Strip, 0, RowBytes * (Rows + 2)));
  }
  for (int Step = 0; Step < Steps; ++Step) {
    passRow(Now, 1, Above, Rows + 1, Below, Row);
    passRow(Now, Rows, Below, 0, Above, Row);
    spread<<<dim3(Width / 256, Rows), 256>>>(Now, Next);
    std::swap(Now, Next);
  }
  CHECK(cudaMemcpy(Row, Now + Width, RowBytes, cudaMemcpyDefault));
  if (Rank == 0)
    std::printf("beside the hot edge: %.1f degrees\n", Row[Width / 2]);
  CHECK(cudaFree(Now));
  CHECK(cudaFree(Next));
  CHECK(cudaFreeHost(Row));
  return MPI_Finalize();
}
