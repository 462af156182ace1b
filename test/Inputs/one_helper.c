// One line launches every kernel. FileCheck reads this file.
// CHECK: GPU time by line
#include "opencl_setup.h"

static void run(cl_command_queue Queue, cl_kernel Kernel) {
  MUST(clEnqueueTask(Queue, Kernel, 0, NULL, NULL));
}

int main(void) {
  const struct Setup Made = setUp();
  cl_mem Buffer = clCreateBuffer(Made.Context, 0, 4, NULL, NULL);
  cl_command_queue Queue =
      clCreateCommandQueue(Made.Context, Made.Device, 0, NULL);
  cl_kernel Spin = kernelOn(Made, "spin", Buffer);
  const int Rounds = 1000;
  MUST(clSetKernelArg(Spin, 1, sizeof Rounds, &Rounds));
  // CHECK-DAG: one_helper.c:[[@LINE+1]] spin via one_helper.c:6
  run(Queue, Spin);
  // CHECK-DAG: one_helper.c:[[@LINE+1]] add via one_helper.c:6
  run(Queue, kernelOn(Made, "add", Buffer));
  return clFinish(Queue);
}
// CHECK: Kernel launches
