/* A helper that launches for several callers, in six steps or as many as the
 * argument says. The tests name its lines, and rank forward above backward. */
#include "opencl_setup.h"

#include <gpuinstr.h>

static cl_command_queue Queue;
static cl_kernel Spin, Add;

__attribute__((noinline)) static void multiply(int Rounds) {
  MUST(clSetKernelArg(Spin, 1, sizeof Rounds, &Rounds));
  MUST(clEnqueueTask(Queue, Spin, 0, NULL, NULL));
}

/* Every call passes through it, so it tells no caller from another. */
static void checkedMultiply(int Rounds) { multiply(Rounds); }

static void forward(void) {
  for (int I = 0; I < 4; ++I)
    checkedMultiply(1000000);
  MUST(clEnqueueTask(Queue, Add, 0, NULL, NULL));
}

static void backward(void) { checkedMultiply(20000); }

int main(int Count, char **Words) {
  const struct Setup Made = setUp();
  cl_mem Buffer = clCreateBuffer(Made.Context, 0, 4, NULL, NULL);
  Queue = clCreateCommandQueue(Made.Context, Made.Device, 0, NULL);
  Spin = kernelOn(Made, "spin", Buffer);
  Add = kernelOn(Made, "add", Buffer);
  for (int Step = 0; Step < (Count > 1 ? atoi(Words[1]) : 6); ++Step) {
    char Name[16];
    snprintf(Name, sizeof Name, "step %d", Step);
    GPUINSTR_RANGE_PUSH(Name);
    forward();
    backward();
    MUST(clFinish(Queue));
    GPUINSTR_RANGE_POP();
  }
  backward();
  return clFinish(Queue) || clReleaseMemObject(Buffer);
}
