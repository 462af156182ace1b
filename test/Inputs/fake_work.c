// Work for fake_opencl.c that takes the runtime through threads, a fork, the
// unwinder, and an exit with a kernel unfinished. FileCheck reads this file.
// CHECK: lost=0 untimed=0 complete=true,true
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void callWithUnwoundPath(void);

static cl_device_id Device;

// Inlined, because with large pages qemu hides the main thread's stack from
// glibc, and frames are followed only on a known stack.
__attribute__((always_inline)) static inline void launch(cl_command_queue Queue,
                                                         int Times) {
  const size_t Size = 64;
  cl_kernel Kernel = clCreateKernel(NULL, "fake", NULL);
  for (int I = 0; I < Times; ++I)
    clEnqueueNDRangeKernel(Queue, Kernel, 1, NULL, &Size, NULL, 0, NULL, NULL);
}

__attribute__((noinline)) static void launchMany(cl_command_queue Queue) {
  launch(Queue, 3000);
}

static void *work(void *Unused) {
  cl_command_queue Queue = clCreateCommandQueue(NULL, Device, 0, NULL);
  // CHECK-DAG: timed=12000 device_ns=12000000 path=fake_work.c:[[@LINE+1]]>
  launchMany(Queue);
  clFinish(Queue);
  return Unused;
}

int main(void) {
  clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &Device, NULL);
  pthread_t Threads[4];
  for (int I = 0; I < 4; ++I)
    pthread_create(&Threads[I], NULL, work, NULL);
  for (int I = 0; I < 4; ++I)
    pthread_join(Threads[I], NULL);
  const int IsChild = fork() == 0;
  cl_command_queue Queue = clCreateCommandQueue(NULL, Device, 0, NULL);
  if (IsChild) {
    // CHECK-DAG: timed=5 device_ns=5000 path=fake_work.c:[[@LINE+1]]>
    launch(Queue, 5);
    exit(0);
  }
  int Status = 1;
  wait(&Status);
  // CHECK-DAG: calls=1 {{.*}} path=fake_work.c:[[@LINE+1]]>unwound.c
  callWithUnwoundPath();
  // CHECK-DAG: timed=7 device_ns=7000 path=fake_work.c:[[@LINE+1]]>
  launch(Queue, 7);
  return Status;
}
