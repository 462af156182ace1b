// An OpenCL run is described in OpenCL's words, and its errors by their names.
// RUN: %enter && %cc %s -lOpenCL && ./a.out
// RUN: gpuinstr report > report.txt && FileCheck %s < report.txt
// RUN: gpuinstr report --events > events.txt && grep work-group events.txt
// RUN: not grep -wiE 'grid|block|stream|memset|occupancy' report.txt events.txt
// RUN: gpuinstr advise | grep CL_INVALID_WORK_DIMENSION
// RUN: %rows last_error_name | grep last_error_name=CL_INVALID_WORK_DIMENSION

// PoCL maps a buffer where it lies, which has no bandwidth.
// RUN: %if pocl %{ %rows calls gb_per_s | FileCheck %s --check-prefix=MAP %}
// MAP: clEnqueueMapBuffer {{.*}} calls=20 gb_per_s=null
#include "opencl_setup.h"

int main(void) {
  const struct Setup Made = setUp();
  const size_t Bytes = 64 << 20;
  const size_t Items = 64;
  const int Zero = 0;
  cl_command_queue Queue =
      clCreateCommandQueue(Made.Context, Made.Device, 0, NULL);
  cl_mem Buffer =
      clCreateBuffer(Made.Context, CL_MEM_ALLOC_HOST_PTR, Bytes, NULL, NULL);
  cl_kernel Add = kernelOn(Made, "add", Buffer);
  MUST(clEnqueueFillBuffer(Queue, Buffer, &Zero, 4, 0, 256, 0, NULL, NULL));
  MUST(clEnqueueNDRangeKernel(Queue, Add, 1, 0, &Items, &Items, 0, 0, 0));
  // CHECK: words.c:[[@LINE+1]] {{.*}}add{{.*}}CL_INVALID_WORK_DIMENSION
  clEnqueueNDRangeKernel(Queue, Add, 9, 0, &Items, 0, 0, 0, 0);
  for (int I = 0; I < 20; ++I) {
    void *Mapped = clEnqueueMapBuffer(Queue, Buffer, CL_TRUE, CL_MAP_READ, 0,
                                      Bytes, 0, NULL, NULL, NULL);
    MUST(clEnqueueUnmapMemObject(Queue, Buffer, Mapped, 0, NULL, NULL));
  }
  return clFinish(Queue) || clReleaseMemObject(Buffer);
}
