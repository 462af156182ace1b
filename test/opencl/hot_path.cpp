// A command that the thread has enqueued before takes no lock and allocates
// nothing.
// UNSUPPORTED: sanitizer
// RUN: %enter && %cxx -std=c++17 %s -lOpenCL -rdynamic
// RUN: for mode in trace profile light; do env GPUINSTR_MODE=$mode ./a.out | FileCheck %s || exit 1; done
// CHECK: cold: {{[1-9]}}
// CHECK: warm: {{[0-9]$}}
#include "opencl_setup.h"
#include "watch_runtime.h"

int main() {
  const Setup S = setUp();
  const size_t One = 1;
  cl_command_queue Q = clCreateCommandQueue(S.Context, S.Device, 0, nullptr);
  cl_kernel Add =
      kernelOn(S, "add", clCreateBuffer(S.Context, 0, 4, nullptr, nullptr));
  watch(
      [&] {
        MUST(clEnqueueNDRangeKernel(Q, Add, 1, nullptr, &One, &One, 0, nullptr,
                                    nullptr));
      },
      [&] { MUST(clFinish(Q)); });
}
