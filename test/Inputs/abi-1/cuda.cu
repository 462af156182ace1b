__global__ void fill(int *Values) { Values[threadIdx.x] = 1; }

int main() {
  int *Values = nullptr;
  cudaMalloc(&Values, 32 * sizeof(int));
  for (int I = 0; I < 3; ++I)
    fill<<<1, 32>>>(Values);
  cudaDeviceSynchronize();
  return 0;
}
