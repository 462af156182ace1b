// A kill at any moment leaves counts within one call per thread of the truth.
// REQUIRES: gpu
// RUN: %enter && %nvcc -O2 %s && %python %root/test/tools/kills.py ./a.out %kills
#include "cuda_must.h"
#include "own_counts.h"

__global__ void nothing() {}

int main(int, char **Words) {
  MUST(cudaFree(nullptr));
  countUntilKilled(Words[1], [](volatile uint64_t *Count) {
    for (;;) {
      *Count = *Count + 1;
      nothing<<<1, 1, 0, cudaStreamPerThread>>>();
      if (*Count % 500 == 0)
        MUST(cudaStreamSynchronize(cudaStreamPerThread));
    }
  });
}
