// A program that is killed leaves its counts, and its unfinished launch.
// RUN: %enter && ln -s /usr/include/CL CL
// RUN: %cross_gcc -I. -shared -fPIC %inputs/fake_opencl.c -o libOpenCL.so.1
// RUN: gpuinstr-cc --strict %cross_gcc -I. -O2 %s %t/libOpenCL.so.1
// RUN: not --crash %qemu -cpu max ./a.out
// RUN: %rows calls | FileCheck %s
// CHECK: complete=false
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <signal.h>

int main(void) {
  const size_t Size = 64;
  cl_kernel Kernel = clCreateKernel(NULL, "fake", NULL);
  cl_device_id Device = NULL;
  clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &Device, NULL);
  cl_command_queue Queue = clCreateCommandQueue(NULL, Device, 0, NULL);
  // CHECK: crash.c:[[@LINE+2]] kernel clEnqueueNDRangeKernel fake calls=1
  // CHECK: unfinished: crash.c:[[@LINE+1]] fake launches=1
  clEnqueueNDRangeKernel(Queue, Kernel, 1, NULL, &Size, NULL, 0, NULL, NULL);
  return raise(SIGKILL);
}
