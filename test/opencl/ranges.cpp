// Ranges nest on each thread, and include the work of those inside them.
// RUN: %enter
// RUN: %cxx -O2 -fopenmp -Wall -Wextra -Werror %s -lOpenCL && ./a.out
// RUN: %rows range calls timed -- --by range | FileCheck %s
// RUN: gpuinstr report --by range | FileCheck %s --check-prefix=TEXT
// RUN: env GPUINSTR_FROM_START=0 ./a.out && %rows | FileCheck %s --check-prefix=LATE
//
// Without the wrapper the header leaves nothing behind.
// RUN: g++ -I%prefix/include/gpuinstr -I%inputs -fopenmp -Wall -Wextra -Werror -c %s
// RUN: nm ranges.o | not grep gpuinstr
// CHECK: lost=0 untimed=0
// CHECK-NEXT: range=null calls={{[0-9]+}} timed=2
// TEXT: GPU time by range
// TEXT: solve/step
// TEXT: Host time by range
// LATE: alloc clCreateBuffer calls=0
// LATE: add calls=1 failed=0 timed=1
// LATE-NOT: GPUINSTR_RANGE
// LATE: calls are left out on request
#include "opencl_setup.h"

#include <gpuinstr.h>
#include <string>

int main() {
  const Setup S = setUp();
  cl_command_queue Q = clCreateCommandQueue(S.Context, S.Device, 0, nullptr);
  cl_kernel Add =
      kernelOn(S, "add", clCreateBuffer(S.Context, 0, 4, nullptr, nullptr));
  const auto Launch = [&] {
    const size_t One = 1;
    MUST(clEnqueueNDRangeKernel(Q, Add, 1, nullptr, &One, &One, 0, nullptr,
                                nullptr));
  };
  Launch();
  {
    // CHECK-NEXT: ranges.cpp:[[@LINE+1]] range GPUINSTR_RANGE solve range=solve calls=1 timed=4
    GPUINSTR_RANGE("solve");
    Launch();
    for (int I = 0; I < 3; ++I) {
      // CHECK-NEXT: ranges.cpp:[[@LINE+1]] range GPUINSTR_RANGE step range=solve/step calls=3 timed=3
      GPUINSTR_RANGE_PUSH("step");
      Launch();
      GPUINSTR_RANGE_POP();
    }
  }
#pragma omp parallel num_threads(4)
  {
    // CHECK-NEXT: ranges.cpp:[[@LINE+1]] range GPUINSTR_RANGE worker range=worker calls=4 timed=4
    GPUINSTR_RANGE(std::string("work") + "er");
    Launch();
  }
  GPUINSTR_STOP();
  Launch();
  GPUINSTR_START();
  Launch();
  MUST(clFinish(Q));
}
