// Work issued inside Thrust or a closed library is shown at the user's line.
// REQUIRES: gpu
// RUN: %enter
// RUN: %nvcc -O2 %s -lcublas && ./a.out
// RUN: %rows | FileCheck %s --implicit-check-not='{{\.(h|inl|cuh):|^\?}}'
// RUN: %rows timed -- --by path | FileCheck %s --check-prefix=PATH
// CHECK: lost=0 untimed=0
#include "cuda_must.h"

#include <thrust/device_vector.h>
#include <thrust/reduce.h>

// Declared here, so that the linter needs no cuBLAS.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" int cublasCreate_v2(void **Blas);
extern "C" int cublasSscal_v2(void *Blas, int Count, const float *Factor,
                              float *Values, int Stride);
// NOLINTEND(readability-identifier-naming)

static void scale(void *Blas, float *Values, int Count) {
  const float Factor = 2;
  // CHECK: libraries.cu:[[@LINE+2]] kernel cuLaunchKernel{{.*}}scal{{.*}} calls=2 failed=0 timed=2
  // PATH: timed=1 path=libraries.cu:{{[0-9]+}}>libraries.cu:[[@LINE+1]]>?cublasSscal
  MUST(cublasSscal_v2(Blas, Count, &Factor, Values, 1));
}

// NOLINTNEXTLINE(bugprone-exception-escape): that fails the test, as it should
int main() {
  void *Blas = nullptr;
  MUST(cublasCreate_v2(&Blas));
  // CHECK: libraries.cu:[[@LINE+2]] kernel <<<>>> {{.*}} calls=1 failed=0 timed=1
  // CHECK: libraries.cu:[[@LINE+1]] alloc cuMemAlloc calls=1 failed=0 timed=0 bytes=4000
  thrust::device_vector<float> Values(1000, 1);
  scale(Blas, Values.data().get(), 1000);
  scale(Blas, Values.data().get(), 1000);
  // CHECK: libraries.cu:[[@LINE+2]] kernel <<<>>> {{.*}}Reduce{{.*}} timed=1
  // CHECK: libraries.cu:[[@LINE+1]] copy cudaMemcpyAsync DtoH calls=1 failed=0 timed=1 bytes=4
  return thrust::reduce(Values.begin(), Values.end()) == 4000 ? 0 : 1;
}
