// A buffer stays allocated when its release fails.
// RUN: %enter
// RUN: gcc -I%inputs -DDRIVER -shared -fPIC %s -o libdriver.so
// RUN: %cc %s -L. -ldriver -lOpenCL -Wl,-rpath,%t && ./a.out
// RUN: %rows failed unfreed_bytes | grep -E 'alloc|free ' | FileCheck %s
// RUN: gpuinstr advise | grep -F '[leak]'
#include "opencl_setup.h"

#ifdef DRIVER
cl_int clReleaseMemObject(cl_mem Buffer) {
  return Buffer ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_MEM_OBJECT;
}
#else
int main(void) {
  // CHECK: failed_release.c:[[@LINE+1]] alloc {{.*}} unfreed_bytes=3000000
  cl_mem Buffer = clCreateBuffer(setUp().Context, 0, 3000000, NULL, NULL);
  // CHECK: failed_release.c:[[@LINE+1]] free {{.*}} failed=1
  return clReleaseMemObject(Buffer) != CL_OUT_OF_HOST_MEMORY;
}
#endif
