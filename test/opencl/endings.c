// A profile survives however the program ends.
// RUN: %enter
// RUN: %cc %s -lOpenCL -pthread
//
// With no sync and no release, the work is still timed.
// RUN: ./a.out return && %rows | FileCheck %s --check-prefixes=CHECK,TIMED
// RUN: ./a.out exit && %rows | FileCheck %s --check-prefixes=CHECK,TIMED
// TIMED: lost=0 untimed=0 complete=true
// TIMED: spin calls=5 failed=0 timed=5
// TIMED-NOT: unfinished:
//
// Work that can never start delays the exit only for the time that is set.
// RUN: env GPUINSTR_EXIT_WAIT=50 ./a.out stuck
// RUN: %rows | FileCheck %s --check-prefixes=CHECK,STUCK
// STUCK: lost=0 untimed=5 complete=true
// STUCK: spin calls=5 failed=0 timed=0
// STUCK: unfinished: endings.c:{{[0-9]+}} spin launches=5
// STUCK: note: 5 calls that gave the device work have no device time
// STUCK: note: work was still unfinished at exit
//
// What a call has waited for is in the file, whatever comes next.
// RUN: for mode in trace profile light; do for ending in kill segv abort _exit exec thread; do \
// RUN:   env GPUINSTR_MODE=$mode ./a.out $ending || echo "$ending $?"; \
// RUN:   %rows | FileCheck %s --check-prefixes=CHECK,CUT || exit 1; \
// RUN: done; done | FileCheck %s --check-prefix=STATUS
// CUT: lost=0 untimed=0 complete=false
// CUT: spin calls=5 failed=0 timed=5
// CUT-NOT: unfinished:
// CUT: note: process {{[0-9]+}} did not finish:
// STATUS-COUNT-3: kill 137{{[[:space:]]}}segv 139{{[[:space:]]}}abort 134{{[[:space:]]}}_exit 3{{[[:space:]]}}exec 1{{[[:space:]]}}thread 4
//
// The report can be read meanwhile.
// RUN: ./a.out report | FileCheck %s --check-prefix=LIVE
// LIVE: 5 {{.*}} spin
// LIVE: did not finish yet: it is still running
// CHECK: end
#include "opencl_setup.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static void *exitFromThread(void *Unused) {
  (void)Unused;
  exit(4);
}

static void end(const char *Ending) {
  pthread_t Thread;
  if (strcmp(Ending, "kill") == 0)
    raise(SIGKILL);
  // PoCL's compiler has a handler for it.
  signal(SIGSEGV, SIG_DFL);
  if (strcmp(Ending, "segv") == 0)
    raise(SIGSEGV);
  if (strcmp(Ending, "abort") == 0)
    abort();
  if (strcmp(Ending, "_exit") == 0)
    _exit(3);
  if (strcmp(Ending, "exec") == 0)
    execlp("false", "false", NULL);
  if (strcmp(Ending, "report") == 0)
    exit(system("gpuinstr report"));
  pthread_create(&Thread, NULL, exitFromThread, NULL);
  pause();
}

int main(int Count, char **Words) {
  const char *Ending = Words[Count - 1];
  const struct Setup S = setUp();
  const size_t One = 1;
  const int Turns = 100000;
  cl_command_queue Q = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_kernel Spin = kernelOn(S, "spin", clCreateBuffer(S.Context, 0, 4, 0, 0));
  cl_event Never = clCreateUserEvent(S.Context, NULL);
  const cl_uint Waits = strcmp(Ending, "stuck") == 0;
  MUST(clSetKernelArg(Spin, 1, sizeof Turns, &Turns));
  for (int I = 0; I < 5; ++I)
    MUST(clEnqueueNDRangeKernel(Q, Spin, 1, NULL, &One, &One, Waits,
                                Waits ? &Never : NULL, NULL));
  if (strcmp(Ending, "exit") == 0)
    exit(0);
  if (Waits || strcmp(Ending, "return") == 0)
    return 0;
  MUST(clFinish(Q));
  end(Ending);
}
