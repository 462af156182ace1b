// The most stack that probes take from a thread or a coroutine that has little,
// with the first call of the process, and an exit, made from there.
// UNSUPPORTED: sanitizer
// RUN: %enter && gcc -O2 -I%inputs %s -lOpenCL -pthread -Wl,-z,now -o plain
// RUN: for link in '' --static-runtime; do \
// RUN:   gpuinstr-cc $link gcc -O2 -I%inputs %s -lOpenCL -pthread -Wl,-z,now || exit 1; \
// RUN:   for mode in trace profile light; do for place in thread coroutine; do \
// RUN:     added=$(($(GPUINSTR_MODE=$mode ./a.out $place) - $(./plain $place))); echo "$place: $added"; \
// RUN:     test $added -le 2048 && %rows calls | FileCheck %s || exit 1; done; done; done
//
// A small thread keeps its call paths.
// RUN: ./a.out thread && %rows calls -- --by path | FileCheck %s --check-prefix=PATH
// PATH: clFinish calls=30 path={{.*}}small_stacks.c:{{[0-9]+}}>small_stacks.c:
//
// A thread that has room gives a little more.
// RUN: added=$(($(./a.out roomy) - $(./plain roomy))); echo "roomy: $added"; test $added -le 6144
#include "opencl_setup.h"

#include <pthread.h>
#include <ucontext.h>
#include <unistd.h>

enum { Paint = 0xa5, Small = 128 << 10, Large = 1 << 20 };

static _Alignas(4096) unsigned char Stack[Large];
static cl_context Context;
static cl_device_id Device;

// After the runtime's own, if it is a shared library.
static void printUse(int Status, void *Unused) {
  size_t Untouched = 0;
  (void)Status;
  (void)Unused;
  while (Stack[Untouched] == Paint)
    ++Untouched;
  printf("%ld\n", -(long)Untouched);
}

__attribute__((noinline)) static void issue(cl_command_queue Q, cl_mem To) {
  static const int Value = 1;
  for (int I = 0; I < 100; ++I)
    MUST(clEnqueueWriteBuffer(Q, To, CL_FALSE, 0, 4, &Value, 0, NULL, NULL));
  // CHECK: small_stacks.c:[[@LINE+1]] sync clFinish calls=30
  MUST(clFinish(Q));
}

static void work(void) {
  cl_command_queue Q = clCreateCommandQueue(Context, Device, 0, NULL);
  cl_mem Buffer = clCreateBuffer(Context, 0, 4, NULL, NULL);
  for (int Round = 0; Round < 30; ++Round)
    issue(Q, Buffer);
  MUST(clReleaseMemObject(Buffer));
  MUST(clReleaseCommandQueue(Q));
  exit(0);
}

static void *workInThread(void *Unused) {
  work();
  return Unused;
}

int main(int Count, char **Words) {
  const char *Place = Words[Count - 1];
  cl_platform_id Platform = NULL;
  on_exit(printUse, NULL);
  memset(Stack, Paint, sizeof Stack);
  MUST(clGetPlatformIDs(1, &Platform, NULL));
  MUST(clGetDeviceIDs(Platform, CL_DEVICE_TYPE_ALL, 1, &Device, NULL));
  Context = clCreateContext(NULL, 1, &Device, NULL, NULL, NULL);
  if (strcmp(Place, "coroutine") == 0) {
    static ucontext_t Coroutine;
    getcontext(&Coroutine);
    Coroutine.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = Small};
    makecontext(&Coroutine, work, 0);
    setcontext(&Coroutine);
  }
  pthread_attr_t Attributes;
  pthread_t Thread;
  pthread_attr_init(&Attributes);
  pthread_attr_setstack(&Attributes, Stack,
                        strcmp(Place, "roomy") == 0 ? Large : Small);
  pthread_create(&Thread, &Attributes, workInThread, NULL);
  pause();
}
