/* Smooths a noisy signal with OpenCL, and finds the largest step left in it.
 *
 *   gpuinstr-cc gcc smooth.c -lOpenCL && ./a.out && gpuinstr report
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(Call) check(Call, #Call, __LINE__)

enum { Samples = 1 << 20, Passes = 20, MostPlatforms = 8 };

static const char *Kernels =
    "kernel void smooth(global const float *in, global float *out) {"
    "  size_t i = get_global_id(0), last = get_global_size(0) - 1;"
    "  out[i] = (in[i ? i - 1 : i] + in[i] + in[i < last ? i + 1 : i]) / 3;"
    "}"
    "kernel void steps(global const float *in, global float *out) {"
    "  size_t i = get_global_id(0);"
    "  out[i] = i ? fabs(in[i] - in[i - 1]) : 0;"
    "}";

static void check(cl_int Status, const char *What, int Line) {
  if (Status != CL_SUCCESS) {
    fprintf(stderr, "line %d: %s failed with %d\n", Line, What, Status);
    exit(1);
  }
}

/* A GPU if there is one, else anything. */
static cl_device_id findDevice(void) {
  const cl_device_type Wanted[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
  cl_platform_id Platforms[MostPlatforms];
  cl_uint Count = 0;
  cl_device_id Device = NULL;
  CHECK(clGetPlatformIDs(MostPlatforms, Platforms, &Count));
  for (int W = 0; W < 2; ++W)
    for (cl_uint P = 0; P < Count && P < MostPlatforms; ++P)
      if (clGetDeviceIDs(Platforms[P], Wanted[W], 1, &Device, NULL) == 0)
        return Device;
  CHECK(CL_DEVICE_NOT_FOUND);
  return NULL;
}

static void setBuffers(cl_kernel Kernel, cl_mem In, cl_mem Out) {
  CHECK(clSetKernelArg(Kernel, 0, sizeof(cl_mem), (void *)&In));
  CHECK(clSetKernelArg(Kernel, 1, sizeof(cl_mem), (void *)&Out));
}

int main(void) {
  static float Signal[Samples];
  const size_t Items = Samples;
  const size_t Group = 256;
  cl_int Status = CL_SUCCESS;
  for (int I = 0; I < Samples; ++I)
    Signal[I] = (float)(I % 7);

  cl_device_id Device = findDevice();
  cl_context Context = clCreateContext(NULL, 1, &Device, NULL, NULL, &Status);
  CHECK(Status);
  cl_command_queue Queue = clCreateCommandQueue(Context, Device, 0, NULL);
  cl_program Code = clCreateProgramWithSource(Context, 1, &Kernels, NULL, NULL);
  CHECK(clBuildProgram(Code, 1, &Device, "", NULL, NULL));
  cl_kernel Smooth = clCreateKernel(Code, "smooth", NULL);
  cl_kernel Steps = clCreateKernel(Code, "steps", NULL);
  cl_mem Buffers[2];
  for (int I = 0; I < 2; ++I)
    Buffers[I] = clCreateBuffer(Context, 0, sizeof Signal, NULL, NULL);

  CHECK(clEnqueueWriteBuffer(Queue, Buffers[0], CL_FALSE, 0, sizeof Signal,
                             Signal, 0, NULL, NULL));
  for (int Pass = 0; Pass < Passes; ++Pass) {
    setBuffers(Smooth, Buffers[Pass % 2], Buffers[1 - Pass % 2]);
    CHECK(clEnqueueNDRangeKernel(Queue, Smooth, 1, NULL, &Items, &Group, 0,
                                 NULL, NULL));
  }
  setBuffers(Steps, Buffers[0], Buffers[1]);
  CHECK(clEnqueueNDRangeKernel(Queue, Steps, 1, NULL, &Items, &Group, 0, NULL,
                               NULL));
  CHECK(clEnqueueReadBuffer(Queue, Buffers[1], CL_TRUE, 0, sizeof Signal,
                            Signal, 0, NULL, NULL));

  float Largest = 0;
  for (int I = 0; I < Samples; ++I)
    Largest = Signal[I] > Largest ? Signal[I] : Largest;
  printf("largest step after %d passes: %.2f\n", Passes, Largest);
  for (int I = 0; I < 2; ++I)
    CHECK(clReleaseMemObject(Buffers[I]));
  return 0;
}
