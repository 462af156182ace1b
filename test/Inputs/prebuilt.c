/* Stands for a vendor's OpenCL library. It has a context and a queue of its
 * own, and is built without probes, line tables or frame pointers. */
#include "opencl_setup.h"

static cl_command_queue Queue;
static cl_kernel Kernel;
static cl_mem Buffer;

void prebuiltStart(void) {
  const struct Setup S = setUp();
  static int Zeros[64];
  Queue = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  Buffer = clCreateBuffer(S.Context, CL_MEM_COPY_HOST_PTR, sizeof Zeros, Zeros,
                          NULL);
  Kernel = kernelOn(S, "add", Buffer);
}

/* Prints what it can see of profiling, which must be the same as in a plain
 * run. */
int prebuiltAdd(int Times) {
  const size_t Items = 64;
  cl_command_queue_properties Properties = 0;
  cl_ulong Start = 0;
  cl_event Read = NULL;
  int First = 0;
  while (Times-- > 0)
    MUST(clEnqueueNDRangeKernel(Queue, Kernel, 1, NULL, &Items, NULL, 0, NULL,
                                NULL));
  MUST(clEnqueueReadBuffer(Queue, Buffer, CL_TRUE, 0, sizeof First, &First, 0,
                           NULL, &Read));
  MUST(clGetCommandQueueInfo(Queue, CL_QUEUE_PROPERTIES, sizeof Properties,
                             &Properties, NULL));
  printf("first %d, properties %d, profiling %d\n", First, (int)Properties,
         clGetEventProfilingInfo(Read, CL_PROFILING_COMMAND_START, sizeof Start,
                                 &Start, NULL));
  MUST(clReleaseEvent(Read));
  return First;
}
