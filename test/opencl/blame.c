// After a hang, the report names the launches that may be to blame.
// RUN: %enter && %cc %s -lOpenCL
// RUN: for mode in trace profile light; do not --crash env GPUINSTR_MODE=$mode ./a.out && \
// RUN:   %rows | FileCheck %s || exit 1; done
// RUN: gpuinstr report | FileCheck %s --check-prefix=TEXT
// RUN: gpuinstr report --format csv 2>&1 | FileCheck %s --check-prefix=CSV
// TEXT: Launches not known to have finished, oldest first
// TEXT-NEXT: oldest (ms) launches queue line what
// TEXT-NEXT: 1 2 blame.c:{{[0-9]+}} spin
// CSV: note: some launches are not known to have finished
#include "opencl_setup.h"

#include <signal.h>

static const size_t One = 1;

static cl_event launchAfter(cl_command_queue Q, cl_kernel Kernel,
                            cl_event Gate) {
  cl_event Done = NULL;
  // CHECK-NOT: unfinished:
  // CHECK: unfinished: blame.c:[[@LINE+1]] spin launches=1
  MUST(clEnqueueNDRangeKernel(Q, Kernel, 1, 0, &One, 0, 1, &Gate, &Done));
  return Done;
}

int main(void) {
  const struct Setup S = setUp();
  const int Turns = 1;
  cl_command_queue Fine = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_command_queue Hung = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_mem Buffer = clCreateBuffer(S.Context, 0, 4, NULL, NULL);
  cl_kernel Add = kernelOn(S, "add", Buffer);
  cl_kernel Spin = kernelOn(S, "spin", Buffer);
  MUST(clSetKernelArg(Spin, 1, sizeof Turns, &Turns));
  for (int I = 0; I < 100; ++I)
    MUST(clEnqueueNDRangeKernel(Fine, Add, 1, 0, &One, 0, 0, NULL, NULL));
  MUST(clFinish(Fine));
  // Each line's first launches finish, and the last of the first line cannot.
  for (int Round = 0; Round < 3; ++Round) {
    cl_event Gate = clCreateUserEvent(S.Context, NULL);
    if (Round < 2)
      MUST(clSetUserEventStatus(Gate, CL_COMPLETE));
    launchAfter(Hung, Spin, Gate);
    for (int I = 0; I < 30; ++I)
      // CHECK-NEXT: unfinished: blame.c:[[@LINE+1]] add launches=30
      MUST(clEnqueueNDRangeKernel(Hung, Add, 1, 0, &One, 0, 0, NULL, NULL));
    // CHECK-NOT: unfinished:
    if (clEnqueueNDRangeKernel(Hung, Add, 0, 0, &One, 0, 0, NULL, NULL) == 0)
      return 1;
    MUST(clFinish(Round < 2 ? Hung : Fine));
  }
  raise(SIGKILL);
}
