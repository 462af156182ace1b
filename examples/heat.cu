// Lets heat spread over a plate from one hot edge.
//
//   gpuinstr-cc nvcc heat.cu && ./a.out && gpuinstr report
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

#define CHECK(Call) check(Call, #Call, __LINE__)

constexpr int Side = 2048;
constexpr int Steps = 200;
constexpr size_t Bytes = sizeof(float) * Side * Side;

static void check(cudaError_t Status, const char *What, int Line) {
  if (Status != cudaSuccess) {
    std::fprintf(stderr, "line %d: %s: %s\n", Line, What,
                 cudaGetErrorString(Status));
    std::exit(1);
  }
}

__global__ void heatEdge(float *Plate, float Degrees) {
  Plate[blockIdx.x * blockDim.x + threadIdx.x] = Degrees;
}

__global__ void diffuse(const float *Old, float *New) {
  const unsigned X = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned Y = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned At = Y * Side + X;
  if (X > 0 && Y > 0 && X < Side - 1 && Y < Side - 1)
    New[At] = (Old[At - 1] + Old[At + 1] + Old[At - Side] + Old[At + Side]) / 4;
}

static float *newPlate() {
  float *Plate = nullptr;
  CHECK(cudaMalloc(&Plate, Bytes));
  CHECK(cudaMemset(Plate, 0, Bytes));
  heatEdge<<<Side / 256, 256>>>(Plate, 100);
  return Plate;
}

int main() {
  float *Old = newPlate();
  float *New = newPlate();
  const dim3 Block(32, 8);
  const dim3 Grid(Side / Block.x, Side / Block.y);
  for (int Step = 0; Step < Steps; ++Step) {
    diffuse<<<Grid, Block>>>(Old, New);
    std::swap(Old, New);
  }
  CHECK(cudaGetLastError());

  std::vector<float> Result(Bytes / sizeof(float));
  CHECK(cudaMemcpy(Result.data(), Old, Bytes, cudaMemcpyDeviceToHost));
  std::printf("ten rows in, after %d steps: %.2f degrees\n", Steps,
              Result[10 * Side + Side / 2]);
  CHECK(cudaFree(Old));
  CHECK(cudaFree(New));
}
