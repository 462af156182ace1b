// Calls that an optimiser would merge keep their own lines.
// UNSUPPORTED: sanitizer
// RUN: %enter
// RUN: for cc in gcc %clang_or_gcc; do for level in -O2 -Os; do \
// RUN:   gpuinstr-cc --strict $cc $level -I%inputs %s -lOpenCL && ./a.out && \
// RUN:   %rows calls -- --by path | FileCheck %s || exit 1; done; done
#include "opencl_setup.h"

static volatile int Taken;

__attribute__((noinline)) static void allocate(size_t Bytes) {
  clCreateBuffer(NULL, 0, Bytes, NULL, NULL);
}

int main(void) {
  for (volatile int I = 0; I < 4; ++I) {
    if (I % 2) {
      Taken = 1;
      // CHECK: calls=2 path=merged_calls.c:[[@LINE+1]]>
      allocate(100);
    } else {
      Taken = 2;
      // CHECK: calls=2 path=merged_calls.c:[[@LINE+1]]>
      allocate(200);
    }
  }
  return 0;
}
