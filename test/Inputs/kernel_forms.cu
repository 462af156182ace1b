// A kernel for each thing that a twin must cope with.
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cassert>
#include <cstdio>

__device__ float Scale = 2;
__constant__ float Weights[4];

__device__ __noinline__ float weighed(const float *From, unsigned Which) {
  return *From * Weights[Which % 4] * Scale;
}

extern "C" __global__ void calling(const float *In, float *Out) {
  Out[threadIdx.x] = weighed(In + threadIdx.x, blockIdx.x);
}

template <int Side> __global__ void tiled(const double *In, double *Out) {
  __shared__ double Held[Side][Side];
  Held[threadIdx.y][threadIdx.x] = In[threadIdx.y * Side + threadIdx.x];
  __syncthreads();
  Out[threadIdx.y * Side + threadIdx.x] = Held[threadIdx.x][threadIdx.y];
}
template __global__ void tiled<16>(const double *, double *);

__global__ void __launch_bounds__(1024) binned(const unsigned *In, int *Bins) {
  int Own[40] = {};
  for (unsigned At = threadIdx.x; At < In[0]; At += blockDim.x)
    ++Own[In[At] % 40];
  atomicAdd(&Bins[threadIdx.x % In[1]], Own[In[2]]);
}

__global__ void talking(const int *In) {
  assert(In);
  if (__shfl_xor_sync(~0U, In[threadIdx.x], 1))
    printf("%u\n", threadIdx.x);
}

__global__ void multiplying(const half *In, float *Out) {
#if __CUDA_ARCH__ >= 700
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> Left;
  fragment<matrix_b, 16, 16, 16, half, col_major> Right;
  fragment<accumulator, 16, 16, 16, float> Sum;
  fill_fragment(Sum, 0);
  load_matrix_sync(Left, In, 16);
  load_matrix_sync(Right, In, 16);
  mma_sync(Sum, Left, Right, Sum);
  store_matrix_sync(Out, Sum, 16, mem_row_major);
#endif
}

__global__ void copying(const float4 *In, float4 *Out) {
  extern __shared__ float4 Staged[];
  __pipeline_memcpy_async(&Staged[threadIdx.x], &In[threadIdx.x], sizeof *In);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  cooperative_groups::this_thread_block().sync();
  Out[threadIdx.x] = Staged[threadIdx.x ^ 1];
}

int main() { return 0; }
