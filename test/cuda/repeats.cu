// A launch that repeats an earlier one takes a shortcut, and must still be told
// apart from it by caller, kernel, stream and range. It needs no GPU.
// REQUIRES: nvcc
// RUN: %enter && %nvcc -O2 %s
// RUN: for mode in trace profile light; do env GPUINSTR_MODE=$mode ./a.out && \
// RUN:   %rows calls range -- --by path | FileCheck %s && \
// RUN:   %rows calls -- --by stream | FileCheck %s --check-prefix=STREAMS || exit 1; done
// RUN: %nvcc -O2 -Xcompiler -foptimize-sibling-calls %s && ./a.out && %rows calls range -- --by path | FileCheck %s
// STREAMS-DAG: calls=1100
// STREAMS-DAG: calls=500
#include <gpuinstr.h>

__global__ void first() {}
__global__ void second() {}

namespace {

__noinline__ void launch(void (*Kernel)(), cudaStream_t Stream, int Times) {
  for (int I = 0; I < Times; ++I)
    Kernel<<<1, 1, 0, Stream>>>();
}

} // namespace

int main() {
  for (int Round = 0; Round < 5; ++Round) {
    // CHECK-DAG: first() calls=500 range=null path=repeats.cu:[[@LINE+3]]>
    // CHECK-DAG: second() calls=500 range=null path=repeats.cu:[[@LINE+2]]>
    for (volatile int Which = 0; Which < 2; Which = Which + 1)
      launch(Which ? first : second, Which ? nullptr : cudaStreamPerThread,
             100);
    if (Round == 3)
      GPUINSTR_STOP();
    // CHECK-DAG: first() calls=400 range=null path=repeats.cu:[[@LINE+1]]>
    launch(first, nullptr, 100);
    GPUINSTR_START();
    if (Round == 4)
      GPUINSTR_RANGE_PUSH("last");
    // CHECK-DAG: first() calls=200 range=null path=repeats.cu:[[@LINE+1]]>
    launch(first, nullptr, 40);
  }
}
