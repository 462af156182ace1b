// A sub-buffer or an image keeps the buffer that it views alive, and adds no
// bytes of its own.
// RUN: %enter
// RUN: %cc %s -lOpenCL && ./a.out
// RUN: %rows peak_bytes unfreed_bytes | grep clCreateBuffer | FileCheck %s
// RUN: gpuinstr report | grep '; 20.5 kB at the peak'
#include "opencl_setup.h"

int main(void) {
  cl_context Context = setUp().Context;
  const cl_buffer_region Region = {0, 1024};
  const cl_image_format Format = {CL_RGBA, CL_UNORM_INT8};
  cl_image_desc Shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER,
                         .image_width = 2048};
  cl_int Status = CL_SUCCESS;
  // CHECK: views.c:[[@LINE+1]] {{.*}} peak_bytes=4096 unfreed_bytes=0
  cl_mem Whole = clCreateBuffer(Context, 0, 4096, NULL, NULL);
  cl_mem Part = clCreateSubBuffer(Whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                  &Region, &Status);
  MUST(Status);
  // CHECK: views.c:[[@LINE+1]] {{.*}} peak_bytes=8192 unfreed_bytes=8192
  Shape.buffer = clCreateBuffer(Context, 0, 8192, NULL, NULL);
  clCreateImage(Context, 0, &Format, &Shape, NULL, &Status);
  MUST(Status);
  MUST(clReleaseMemObject(Whole));
  MUST(clReleaseMemObject(Shape.buffer));
  // CHECK: views.c:[[@LINE+1]] {{.*}} peak_bytes=8192 unfreed_bytes=0
  MUST(clReleaseMemObject(clCreateBuffer(Context, 0, 8192, NULL, NULL)));
  return clReleaseMemObject(Part);
}
