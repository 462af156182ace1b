// The program's floating-point flags are as in the plain build, and the traps
// that it enables are not taken.
// REQUIRES: pocl
// RUN: %enter && gcc -I%inputs %s -lOpenCL -lm -o plain && %cc %s -lOpenCL -lm
// RUN: for setting in MODE=trace MODE=light METRICS=advice; do \
// RUN:   env GPUINSTR_$setting %same ./plain ::: ./a.out | FileCheck %s || exit 1; done
// CHECK: at the start: 0
// CHECK: after a first call: 0
// CHECK: after many launches: 0
// CHECK: status 0
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
#define _GNU_SOURCE
#include "opencl_setup.h"

#include <fenv.h>

static void show(const char *When) {
  printf("%s: %d\n", When, fetestexcept(FE_ALL_EXCEPT));
}

static void launch(cl_command_queue Queue, cl_kernel Kernel, int Times) {
  const size_t One = 1;
  for (int I = 0; I < Times; ++I) {
    MUST(clEnqueueNDRangeKernel(Queue, Kernel, 1, 0, &One, 0, 0, 0, 0));
    MUST(clFinish(Queue));
  }
}

int main(void) {
  show("at the start");
  feenableexcept(FE_ALL_EXCEPT);
  clFinish(NULL);
  fedisableexcept(FE_ALL_EXCEPT);
  show("after a first call");
  const struct Setup S = setUp();
  cl_command_queue Queue = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_kernel Add =
      kernelOn(S, "add", clCreateBuffer(S.Context, 0, 4, NULL, NULL));
  // The driver's compiler raises flags of its own.
  launch(Queue, Add, 1);
  feclearexcept(FE_ALL_EXCEPT);
  launch(Queue, Add, 500);
  show("after many launches");
  return 0;
}
