// Calls without a probe are counted once, timed, and shown at the nearest line:
// a prebuilt library's, those through pointers, and those in a callback.
// RUN: %enter
// RUN: gcc -O2 -fomit-frame-pointer -shared -fPIC %inputs/prebuilt.c -lOpenCL -o libprebuilt.so
// RUN: gcc -I%inputs %s -L. -lprebuilt -Wl,-rpath,%t -lOpenCL -o plain && ./plain > plain.txt
// RUN: %cc %s -L. -lprebuilt -Wl,-rpath,%t -lOpenCL && ./a.out | diff plain.txt -
// RUN: %rows | FileCheck %s --implicit-check-not=note: --implicit-check-not='{{^\?}}'
// RUN: gpuinstr advise | not grep -E 'leak|needless-sync'

// The CUDA toolkit's loader has no layers.
// RUN: %if readers %{ env LD_LIBRARY_PATH=%toolkit_loader:$LD_LIBRARY_PATH ./a.out | diff plain.txt - %}
// RUN: %rows | FileCheck %s --implicit-check-not=note: --implicit-check-not='{{^\?}}'
// RUN: %if readers %{ env LD_LIBRARY_PATH=%toolkit_loader:$LD_LIBRARY_PATH OCL_ICD_VENDORS=%t \
// RUN:   OCL_ICD_FILENAMES=libm.so.6:libpocl.so.2 ./a.out | diff plain.txt - %}
// RUN: %rows | FileCheck %s --implicit-check-not=note: --implicit-check-not='{{^\?}}'

// A program that was not rebuilt has the same rows, if it has line tables.
// RUN: gcc -g -I%inputs %s -L. -lprebuilt -Wl,-rpath,%t -lOpenCL -o plain
// RUN: %if !sanitizer %{ gpuinstr run -- ./plain 2> report | diff plain.txt - %}
// RUN: %if !sanitizer %{ FileCheck %s --check-prefix=REBUILD < report %}
// RUN: %rows | FileCheck %s
// REBUILD: Note: a rebuild with gpuinstr-cc would add
// CHECK: lost=0 untimed=0 complete=true
#include "opencl_setup.h"

void prebuiltStart(void);
int prebuiltAdd(int Times);

static cl_int (*volatile Release)(cl_mem) = clReleaseMemObject;
static cl_int (*volatile Finish)(cl_command_queue) = clFinish;
static __typeof__(&clEnqueueReadBuffer) volatile Read = clEnqueueReadBuffer;
static cl_mem Other;

static void CL_CALLBACK onDestroyed(cl_mem Gone, void *Unused) {
  (void)Gone;
  (void)Unused;
  // It has the same kind as the probed call that is under way.
  // CHECK: unprobed.c:[[@LINE+1]] free clReleaseMemObject calls=1 failed=0
  MUST(Release(Other));
}

int main(void) {
  // CHECK: unprobed.c:[[@LINE+3]] copy clCreateBuffer HtoD calls=1 failed=0 timed=0 bytes=256
  // CHECK: unprobed.c:[[@LINE+2]] alloc clCreateBuffer calls=1 failed=0 timed=0 bytes=256
  // CHECK: unprobed.c:[[@LINE+1]] stream clCreateCommandQueue calls=1
  prebuiltStart();
  // CHECK: unprobed.c:[[@LINE+2]] kernel clEnqueueNDRangeKernel add calls=7 failed=0 timed=7
  // CHECK: unprobed.c:[[@LINE+1]] copy clEnqueueReadBuffer DtoH calls=1 failed=0 timed=1 bytes=4
  prebuiltAdd(7);
  // CHECK: unprobed.c:[[@LINE+1]] kernel clEnqueueNDRangeKernel add calls=4 failed=0 timed=4
  prebuiltAdd(4);

  const struct Setup S = setUp();
  cl_command_queue Queue = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_mem Buffer = clCreateBuffer(S.Context, 0, 64, NULL, NULL);
  cl_mem Watched = clCreateBuffer(S.Context, 0, 64, NULL, NULL);
  Other = clCreateBuffer(S.Context, 0, 64, NULL, NULL);
  cl_kernel Kernel = kernelOn(S, "add", Buffer);
  for (int I = 0; I < 3; ++I)
    // CHECK: unprobed.c:[[@LINE+1]] kernel clEnqueueTask add calls=3 failed=0 timed=3
    MUST(clEnqueueTask(Queue, Kernel, 0, NULL, NULL));
  // CHECK-NEXT: unprobed.c:[[@LINE+1]] sync clFinish calls=1 failed=0
  MUST(Finish(Queue));
  // CHECK-NEXT: unprobed.c:[[@LINE+1]] copy clEnqueueReadBuffer DtoH calls=1 failed=1
  printf("%d\n", Read(Queue, Buffer, CL_TRUE, 0, 65, &Other, 0, NULL, NULL));
  MUST(clSetMemObjectDestructorCallback(Watched, onDestroyed, NULL));
  // CHECK-NEXT: unprobed.c:[[@LINE+1]] free clReleaseMemObject calls=1 failed=0
  MUST(clReleaseMemObject(Watched));
  // CHECK-NEXT: unprobed.c:[[@LINE+1]] free clReleaseMemObject calls=1 failed=0
  MUST(Release(Buffer));
  return 0;
}
