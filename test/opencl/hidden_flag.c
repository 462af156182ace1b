// No query shows the profiling flag that the runtime adds, and a program that
// asks for profiling gets it.
// RUN: %enter
// RUN: gcc -I%inputs %s -lOpenCL -o plain && %cc %s -lOpenCL
// RUN: %same ./plain ::: ./a.out | FileCheck %s --check-prefix=OUT
// RUN: %rows | FileCheck %s
// OUT-COUNT-5: properties 0 0, {{.*}} times -7
// OUT-COUNT-2: properties 2 2, {{.*}} times 0
// CHECK: lost=0 untimed=0
#include "opencl_setup.h"

static void describe(cl_command_queue Q, cl_mem Buffer) {
  cl_int (*const Ask)(cl_command_queue, cl_uint, size_t, void *, size_t *) =
      &clGetCommandQueueInfo;
  cl_command_queue_properties Direct = 9;
  cl_command_queue_properties ByAddress = 9;
  cl_queue_properties List[8] = {0};
  size_t Size = 9;
  cl_event Done = NULL;
  cl_ulong End = 0;
  MUST(clGetCommandQueueInfo(Q, CL_QUEUE_PROPERTIES, 8, &Direct, NULL));
  MUST(Ask(Q, CL_QUEUE_PROPERTIES, 8, &ByAddress, NULL));
  printf("properties %d %d, list", (int)Direct, (int)ByAddress);
  MUST(Ask(Q, CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &Size));
  if (Size)
    MUST(Ask(Q, CL_QUEUE_PROPERTIES_ARRAY, Size, List, NULL));
  for (size_t I = 0; I < Size / sizeof *List; ++I)
    printf(" %d", (int)List[I]);
  // CHECK: hidden_flag.c:[[@LINE+1]] copy clEnqueueReadBuffer DtoH calls=7 failed=0 timed=7
  MUST(clEnqueueReadBuffer(Q, Buffer, CL_TRUE, 0, 8, List, 0, NULL, &Done));
  printf(", times %d\n", clGetEventProfilingInfo(Done, CL_PROFILING_COMMAND_END,
                                                 sizeof End, &End, NULL));
  MUST(clReleaseEvent(Done));
  MUST(clReleaseCommandQueue(Q));
}

int main(void) {
  const struct Setup S = setUp();
  const cl_queue_properties Empty[] = {0};
  const cl_queue_properties None[] = {CL_QUEUE_PROPERTIES, 0, 0};
  const cl_queue_properties Own[] = {CL_QUEUE_PROPERTIES,
                                     CL_QUEUE_PROFILING_ENABLE, 0};
  const cl_queue_properties *Lists[] = {NULL, Empty, None, Own};
  cl_mem Buffer = clCreateBuffer(S.Context, 0, 8, NULL, NULL);
  cl_command_queue Shared = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  MUST(clRetainCommandQueue(Shared));
  describe(Shared, Buffer);
  describe(Shared, Buffer);
  for (int I = 0; I < 4; ++I)
    describe(
        clCreateCommandQueueWithProperties(S.Context, S.Device, Lists[I], 0),
        Buffer);
  describe(clCreateCommandQueue(S.Context, S.Device, Own[1], NULL), Buffer);
  return 0;
}
