/* A context and two kernels, on the platform that TEST_OPENCL_PLATFORM names.
 */
#ifndef OPENCL_SETUP_H
#define OPENCL_SETUP_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(Call) must(Call, #Call, __LINE__)

static inline void must(cl_int Status, const char *What, int Line) {
  if (Status == CL_SUCCESS)
    return;
  printf("line %d: %s gave %d\n", Line, What, Status);
  exit(99);
}

struct Setup {
  cl_device_id Device;
  cl_context Context;
  cl_program Program;
};

static inline struct Setup setUp(void) {
  const char *Source =
      "kernel void add(global int *a) { a[get_global_id(0)] += 1; }"
      "kernel void spin(global int *a, int n) {"
      "  for (int i = 0; i < n; ++i) atomic_inc(a);"
      "}";
  const char *Wanted = getenv("TEST_OPENCL_PLATFORM");
  struct Setup Made = {NULL, NULL, NULL};
  cl_platform_id Platforms[8];
  cl_uint Count = 0;
  cl_uint I = 0;
  MUST(clGetPlatformIDs(8, Platforms, &Count));
  for (; I < Count; ++I) {
    char Name[256];
    MUST(clGetPlatformInfo(Platforms[I], CL_PLATFORM_NAME, 256, Name, NULL));
    if (!Wanted || strstr(Name, Wanted))
      MUST(clGetDeviceIDs(Platforms[I], CL_DEVICE_TYPE_ALL, 1, &Made.Device,
                          NULL));
  }
  Made.Context = clCreateContext(NULL, 1, &Made.Device, NULL, NULL, NULL);
  Made.Program =
      clCreateProgramWithSource(Made.Context, 1, &Source, NULL, NULL);
  MUST(clBuildProgram(Made.Program, 1, &Made.Device, "", NULL, NULL));
  return Made;
}

static inline cl_kernel kernelOn(struct Setup Made, const char *Name,
                                 cl_mem Buffer) {
  cl_kernel Kernel = clCreateKernel(Made.Program, Name, NULL);
  MUST(clSetKernelArg(Kernel, 0, sizeof(cl_mem), (void *)&Buffer));
  return Kernel;
}

#endif
