// A few calls without a device time are weighed against all calls, and not
// against light mode's samples, so diff still gives a verdict.
// The runtime is static, so that it misses the first queue's creation.
// UNSUPPORTED: sanitizer
// RUN: %enter && gcc -I%inputs -DPLAIN -c %s -o plain.o
// RUN: gpuinstr-cc --static-runtime gcc -I%inputs %s plain.o -lOpenCL
// RUN: env GPUINSTR_MODE=light GPUINSTR_OUTPUT=few ./a.out 8
// RUN: gpuinstr diff --fail-above 10% few few
// RUN: env GPUINSTR_MODE=light GPUINSTR_OUTPUT=many ./a.out 800
// RUN: gpuinstr diff --fail-above 10% many many; test $? = 2
// RUN: gpuinstr diff many many; test $? = 3
#include "opencl_setup.h"

cl_command_queue makeUntimedQueue(struct Setup S);

#ifdef PLAIN
cl_command_queue makeUntimedQueue(struct Setup S) {
  return clCreateCommandQueue(S.Context, S.Device, 0, NULL);
}
#else
int main(int Count, char **Words) {
  const struct Setup S = setUp();
  cl_command_queue Untimed = makeUntimedQueue(S);
  cl_command_queue Timed = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_mem Buffer = clCreateBuffer(S.Context, 0, 4, NULL, NULL);
  cl_kernel Add = kernelOn(S, "add", Buffer);
  const size_t One = 1;
  int Value = 0;
  for (long Left = strtol(Words[Count - 1], NULL, 10); Left > 0; --Left)
    MUST(clEnqueueWriteBuffer(Untimed, Buffer, 1, 0, 4, &Value, 0, 0, 0));
  for (int I = 0; I < 8000; ++I)
    MUST(clEnqueueNDRangeKernel(Timed, Add, 1, 0, &One, 0, 0, 0, 0));
  return clFinish(Timed);
}
#endif
