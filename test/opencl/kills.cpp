// A kill at any moment leaves counts within one call per thread of the truth.
// RUN: %enter && %cxx -O2 %s -lOpenCL && %python %root/test/tools/kills.py ./a.out %kills
#include "opencl_setup.h"
#include "own_counts.h"

int main(int, char **Words) {
  const Setup S = setUp();
  cl_mem Buffer = clCreateBuffer(S.Context, 0, 4, nullptr, nullptr);
  countUntilKilled(Words[1], [&](volatile uint64_t *Count) {
    const size_t One = 1;
    cl_command_queue Q = clCreateCommandQueue(S.Context, S.Device, 0, nullptr);
    cl_kernel Add = kernelOn(S, "add", Buffer);
    for (;;) {
      *Count = *Count + 1;
      MUST(clEnqueueNDRangeKernel(Q, Add, 1, nullptr, &One, &One, 0, nullptr,
                                  nullptr));
      if (*Count % 50 == 0)
        MUST(clFinish(Q));
    }
  });
}
