// A profile survives however the program ends.
// RUN: %enter
// RUN: %cc %s -lOpenCL
//
// With no sync and no release, the work is still timed.
// RUN: ./a.out return && %rows | FileCheck %s --check-prefixes=CHECK,TIMED
// RUN: ./a.out exit && %rows | FileCheck %s --check-prefixes=CHECK,TIMED
// TIMED: lost=0 untimed=0 complete=true
// TIMED: spin calls=5 failed=0 timed=5
//
// Work that can never start delays the exit only for the time that is set.
// RUN: env GPUINSTR_EXIT_WAIT=50 ./a.out stuck
// RUN: %rows | FileCheck %s --check-prefixes=CHECK,STUCK
// STUCK: lost=0 untimed=5 complete=true
// STUCK: spin calls=5 failed=0 timed=0
// STUCK: note: 5 calls that gave the device work have no device time
// STUCK: note: work was still unfinished at exit
//
// RUN: ./a.out kill || test $? = 137
// RUN: %rows | FileCheck %s --check-prefixes=CHECK,KILLED
// KILLED: lost=0 untimed=0 complete=false
// KILLED: spin calls=5 failed=0 timed=5
// KILLED: note: process {{[0-9]+}} did not finish
// CHECK: end
#include "opencl_setup.h"

#include <signal.h>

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
  if (strcmp(Ending, "kill") == 0) {
    MUST(clFinish(Q));
    raise(SIGKILL);
  }
  if (strcmp(Ending, "exit") == 0)
    exit(0);
  return 0;
}
