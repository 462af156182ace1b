// Whatever the order of release, and whether or not work was awaited, a context
// and its memory end as they do in the plain build, and the work is timed.
// REQUIRES: pocl
// RUN: %enter && gcc -I%inputs %s -lOpenCL -o plain && %cc %s -lOpenCL
// RUN: for mode in light profile trace; do \
// RUN:   env GPUINSTR_MODE=$mode %same ./plain ::: ./a.out | FileCheck %s --check-prefix=OUT || exit 1; done
// OUT: status 0
// RUN: %rows | FileCheck %s
// CHECK: lost=0 untimed=0
#include "opencl_setup.h"

#include <stdatomic.h>
#include <unistd.h>

enum Wait { Finishes, Polls, StaysGated };

static atomic_int Ended;

static void CL_CALLBACK onContextEnd(cl_context Context, void *Unused) {
  (void)Context;
  (void)Unused;
  ++Ended;
}

static void CL_CALLBACK onMemoryEnd(cl_mem Buffer, void *Unused) {
  (void)Buffer;
  (void)Unused;
  ++Ended;
}

static void poll(cl_event Done) {
  for (cl_int Status = CL_QUEUED; Status != CL_COMPLETE;)
    MUST(clGetEventInfo(Done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof Status,
                        &Status, NULL));
}

/// Order has a letter for each of the queue, context, memory and event.
static void live(cl_device_id Device, enum Wait How, const char *Order) {
  static const int Value = 1;
  cl_context Context = clCreateContext(NULL, 1, &Device, NULL, NULL, NULL);
  cl_command_queue Q = clCreateCommandQueue(Context, Device, 0, NULL);
  cl_mem Buffer = clCreateBuffer(Context, 0, 4, NULL, NULL);
  cl_event Gate = clCreateUserEvent(Context, NULL);
  cl_event Done = NULL;
  cl_ulong End = 0;
  Ended = 0;
  MUST(clSetContextDestructorCallback(Context, onContextEnd, NULL));
  MUST(clSetMemObjectDestructorCallback(Buffer, onMemoryEnd, NULL));
  MUST(clEnqueueWriteBuffer(Q, Buffer, 0, 0, 4, &Value, 1, &Gate, NULL));
  MUST(clEnqueueWriteBuffer(Q, Buffer, 0, 0, 4, &Value, 0, NULL, &Done));
  if (How != StaysGated)
    MUST(clSetUserEventStatus(Gate, CL_COMPLETE));
  if (How == Finishes)
    MUST(clFinish(Q));
  if (How == Polls)
    poll(Done);
  for (const char *Next = Order; *Next; ++Next) {
    if (*Next == 'e' && clGetEventProfilingInfo(Done, CL_PROFILING_COMMAND_END,
                                                8, &End, NULL) == CL_SUCCESS)
      printf("%d %s: the event has times\n", How, Order);
    MUST(*Next == 'q'   ? clReleaseCommandQueue(Q)
         : *Next == 'c' ? clReleaseContext(Context)
         : *Next == 'm' ? clReleaseMemObject(Buffer)
                        : clReleaseEvent(Done));
  }
  if (How == StaysGated)
    MUST(clSetUserEventStatus(Gate, CL_COMPLETE));
  MUST(clReleaseEvent(Gate));
  for (int Waited = 0; Ended < 2; ++Waited, usleep(1000))
    if (Waited == 20000)
      exit(printf("%d %s: still alive\n", How, Order));
}

int main(void) {
  const struct Setup S = setUp();
  for (int How = Finishes; How <= StaysGated; ++How)
    for (int Number = 0; Number < 256; ++Number) {
      char Order[5] = "";
      for (int I = 0; I < 4; ++I)
        Order[I] = "qcme"[Number >> 2 * I & 3];
      if (strspn("qcme", Order) == 4)
        live(S.Device, How, Order);
    }
  return 0;
}
