// A program that waits only on events hangs, and a watchdog ends it.
// RUN: %enter && %cc %s -lOpenCL -pthread
// RUN: for mode in trace light; do for watchdog in thread signal; do \
// RUN:   env GPUINSTR_MODE=$mode GPUINSTR_EXIT_WAIT=10 ./a.out $watchdog && \
// RUN:   %rows | FileCheck %s || exit 1; done; done
// CHECK: complete=false
#include "opencl_setup.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static void onAlarm(int Signal) {
  exit(Signal - SIGALRM); // NOLINT(bugprone-signal-handler): as programs do
}

static void *watch(void *Main) {
  usleep(300000);
  if (!Main)
    exit(0);
  pthread_kill(*(pthread_t *)Main, SIGALRM);
  return NULL;
}

int main(int Count, char **Words) {
  const struct Setup S = setUp();
  const size_t One = 1;
  cl_command_queue Q = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_kernel Add = kernelOn(S, "add", clCreateBuffer(S.Context, 0, 4, 0, 0));
  cl_event Never = clCreateUserEvent(S.Context, NULL);
  cl_event Done = NULL;
  pthread_t Main = pthread_self();
  pthread_t Watchdog;
  for (int I = 0; I < 1020; ++I) {
    if (I == 1000)
      // CHECK-NOT: unfinished:
      // CHECK: unfinished: blame_events.c:[[@LINE+1]] add launches=1{{$}}
      MUST(clEnqueueNDRangeKernel(Q, Add, 1, 0, &One, 0, 1, &Never, NULL));
    // CHECK-NEXT: unfinished: blame_events.c:[[@LINE+1]] add launches=20{{$}}
    MUST(clEnqueueNDRangeKernel(Q, Add, 1, 0, &One, 0, 0, NULL, &Done));
    if (I < 1000)
      MUST(clWaitForEvents(1, &Done));
  }
  signal(SIGALRM, onAlarm);
  pthread_create(&Watchdog, NULL, watch,
                 strcmp(Words[Count - 1], "signal") == 0 ? &Main : NULL);
  return clWaitForEvents(1, &Done);
}
