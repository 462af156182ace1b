// A call that finds the recording's descriptor closed, and none free, is
// counted as lost. Later ones are not.
// UNSUPPORTED: sanitizer
// RUN: %enter && %cc %s -lOpenCL -pthread && (ulimit -n 64; ./a.out) && %rows calls | FileCheck %s
// CHECK: lost=1
#include "opencl_setup.h"

#include <pthread.h>
#include <unistd.h>

static void *callFromNewThread(void *Unused) {
  int Last = 0;
  for (int Descriptor = 3; Descriptor < 64; ++Descriptor)
    close(Descriptor);
  for (int Next = 0; Next >= 0; Next = dup(1))
    Last = Next;
  for (int I = 0; I < 101; ++I) {
    // CHECK: no_descriptors.c:[[@LINE+1]] stream clFlush calls=100
    clFlush(NULL);
    if (I == 0)
      close(Last);
  }
  return Unused;
}

int main(void) {
  pthread_t Thread;
  clFinish(NULL);
  pthread_create(&Thread, NULL, callFromNewThread, NULL);
  return pthread_join(Thread, NULL);
}
