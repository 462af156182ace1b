// The runtime's questions to the driver grow with the number of queues, and not
// with its square, although their commands cannot finish yet.
// REQUIRES: pocl
// UNSUPPORTED: sanitizer
// RUN: %enter && %cc %s -lOpenCL
// RUN: few=$(./a.out 100) && many=$(./a.out 1000) && echo $few $many && test $many -le $((15 * few))
// RUN: %rows | FileCheck %s
// CHECK: lost=0 untimed=0
#include "opencl_setup.h"

#include <CL/cl_icd.h>
#include <stdatomic.h>

enum { MostQueues = 1000 };

static cl_icd_dispatch Real;
static atomic_long Questions;

static cl_int askEvent(cl_event Event, cl_uint Name, size_t Size, void *Value,
                       size_t *SizeOut) {
  ++Questions;
  return Real.clGetEventInfo(Event, Name, Size, Value, SizeOut);
}

static cl_int askQueue(cl_command_queue Queue, cl_uint Name, size_t Size,
                       void *Value, size_t *SizeOut) {
  ++Questions;
  return Real.clGetCommandQueueInfo(Queue, Name, Size, Value, SizeOut);
}

int main(int Count, char **Words) {
  static cl_command_queue Queues[MostQueues];
  static cl_event Gates[MostQueues];
  static cl_event Done[MostQueues];
  static const int Value = 1;
  const long Total = strtol(Words[Count - 1], NULL, 10);
  const struct Setup S = setUp();
  cl_icd_dispatch *Table = *(cl_icd_dispatch **)S.Context;
  Real = *Table;
  Table->clGetEventInfo = askEvent;
  Table->clGetCommandQueueInfo = askQueue;
  for (long I = 0; I < Total; ++I) {
    Queues[I] = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
    Gates[I] = clCreateUserEvent(S.Context, NULL);
    MUST(clEnqueueWriteBuffer(Queues[I], clCreateBuffer(S.Context, 0, 4, 0, 0),
                              CL_FALSE, 0, 4, &Value, 1, &Gates[I], &Done[I]));
  }
  for (long I = Total; I-- > 0;) {
    MUST(clSetUserEventStatus(Gates[I], CL_COMPLETE));
    MUST(I % 2 ? clFinish(Queues[I]) : clWaitForEvents(1, &Done[I]));
    if (I % 4 < 2)
      MUST(clReleaseCommandQueue(Queues[I]));
  }
  printf("%ld\n", Questions);
  fflush(stdout);
  // What was waited for is in the file already.
  _Exit(0);
}
