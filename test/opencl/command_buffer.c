// Each replay of a command buffer is counted and timed, on the buffer's queue.
// REQUIRES: pocl
// RUN: %enter && %cc %s -lOpenCL && ./a.out
// RUN: %rows calls timed stream | FileCheck %s
// RUN: gpuinstr report | FileCheck %s --check-prefix=TEXT
// TEXT: replays {{.*}} in 3 replays of command buffers
// CHECK: lost=0 untimed=0
#include "opencl_setup.h"

static void *extension(cl_device_id Device, const char *Name) {
  cl_platform_id Platform = NULL;
  MUST(clGetDeviceInfo(Device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                       (void *)&Platform, NULL));
  return clGetExtensionFunctionAddressForPlatform(Platform, Name);
}

int main(void) {
  const struct Setup S = setUp();
  const size_t Items = 16;
  void *(*Create)(cl_uint, const cl_command_queue *, const void *, cl_int *) =
      extension(S.Device, "clCreateCommandBufferKHR");
  cl_int (*Add)(void *, cl_command_queue, const void *, cl_kernel, cl_uint,
                const size_t *, const size_t *, const size_t *, cl_uint,
                const void *, void *, void *) =
      extension(S.Device, "clCommandNDRangeKernelKHR");
  cl_int (*Finalize)(void *) =
      extension(S.Device, "clFinalizeCommandBufferKHR");
  cl_int (*Replay)(cl_uint, cl_command_queue *, void *, cl_uint,
                   const cl_event *, cl_event *) =
      extension(S.Device, "clEnqueueCommandBufferKHR");
  cl_command_queue Queue = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_kernel Kernel = kernelOn(S, "add", clCreateBuffer(S.Context, 0, 64, 0, 0));
  void *Commands = Create(1, &Queue, NULL, NULL);
  MUST(Add(Commands, 0, 0, Kernel, 1, 0, &Items, 0, 0, 0, 0, 0));
  MUST(Finalize(Commands));
  for (int I = 0; I < 3; ++I) {
    // CHECK: command_buffer.c:[[@LINE+1]] graph clEnqueueCommandBufferKHR calls=3 timed=3 stream=1
    MUST(Replay(0, NULL, Commands, 0, NULL, NULL));
    MUST(clFinish(Queue));
  }
  return 0;
}
