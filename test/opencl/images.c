// An image's bytes are its pixels times their size. SVM is timed as buffers
// are.
// REQUIRES: pocl
// RUN: %enter
// RUN: %cc %s -lOpenCL && ./a.out && %rows | FileCheck %s
// RUN: %rows peak_bytes | FileCheck %s --check-prefix=PEAK
// CHECK: lost=0 untimed=0
#include "opencl_setup.h"

int main(void) {
  static float Pixels[8 * 4 * 4];
  const struct Setup S = setUp();
  const cl_image_format Format = {CL_RGBA, CL_FLOAT};
  const cl_image_desc Size = {
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4};
  const size_t At[3] = {0, 0, 0};
  const size_t Part[3] = {4, 2, 1};
  cl_command_queue Q = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  // CHECK: images.c:[[@LINE+1]] alloc clCreateImage calls=1 failed=0 timed=0 bytes=512
  cl_mem Image = clCreateImage(S.Context, 0, &Format, &Size, NULL, NULL);
  // CHECK: images.c:[[@LINE+1]] copy clEnqueueWriteImage HtoD calls=1 failed=0 timed=1 bytes=128
  MUST(clEnqueueWriteImage(Q, Image, 1, At, Part, 0, 0, Pixels, 0, NULL, NULL));
  // CHECK: images.c:[[@LINE+1]] memset clEnqueueFillImage calls=1 failed=0 timed=1 bytes=128
  MUST(clEnqueueFillImage(Q, Image, Pixels, At, Part, 0, NULL, NULL));
  // CHECK: images.c:[[@LINE+1]] copy clEnqueueReadImage DtoH calls=1 failed=1 timed=0 bytes=0
  clEnqueueReadImage(Q, Image, 1, At, NULL, 0, 0, Pixels, 0, NULL, NULL);
  // CHECK: images.c:[[@LINE+1]] alloc clSVMAlloc calls=1 failed=0 timed=0 bytes=256
  void *Shared = clSVMAlloc(S.Context, CL_MEM_READ_WRITE, 256, 0);
  // CHECK: images.c:[[@LINE+1]] copy clEnqueueSVMMemcpy SVM calls=1 failed=0 timed=1 bytes=256
  MUST(clEnqueueSVMMemcpy(Q, CL_TRUE, Shared, Pixels, 256, 0, NULL, NULL));
  // CHECK: images.c:[[@LINE+1]] free clSVMFree calls=1 failed=0
  clSVMFree(S.Context, Shared);
  cl_image_desc View = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER,
                        .image_width = 64};
  // PEAK: images.c:[[@LINE+1]] alloc clCreateBuffer peak_bytes=1024
  View.buffer = clCreateBuffer(S.Context, 0, 1024, NULL, NULL);
  // CHECK: images.c:[[@LINE+2]] alloc clCreateImage calls=1 failed=0 timed=0 bytes=0
  // PEAK: images.c:[[@LINE+1]] alloc clCreateImage peak_bytes={{null|0}}
  clCreateImage(S.Context, 0, &Format, &View, NULL, NULL);
  return 0;
}
