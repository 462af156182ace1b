/* The OpenCL cases of run_time.py. After the pipes, the arguments are part of a
 * platform's name and, for the least that any profiler must do, "events". */
#define CL_TARGET_OPENCL_VERSION 120
#include "worker.h"

#include <CL/cl.h>

enum { Batch = 500 };

static cl_command_queue Queue;
static cl_kernel Kernel;
static int WithEvents;

static void readAndRelease(cl_event Event) {
  cl_ulong Time = 0;
  MUST(clGetEventProfilingInfo(Event, CL_PROFILING_COMMAND_START, sizeof Time,
                               &Time, NULL));
  MUST(clGetEventProfilingInfo(Event, CL_PROFILING_COMMAND_END, sizeof Time,
                               &Time, NULL));
  MUST(clReleaseEvent(Event));
}

static long enqueueKernels(int Batches) {
  const size_t One = 1;
  cl_event Events[Batch];
  for (int Done = 0; Done < Batches; ++Done) {
    for (int I = 0; I < Batch; ++I)
      MUST(clEnqueueNDRangeKernel(Queue, Kernel, 1, NULL, &One, &One, 0, NULL,
                                  WithEvents ? &Events[I] : NULL));
    MUST(clFinish(Queue));
    for (int I = 0; WithEvents && I < Batch; ++I)
      readAndRelease(Events[I]);
  }
  return (long)Batch * Batches;
}

/* The loader refuses a null queue at once, which leaves only the probe. */
static long callWithoutQueue(long Refusals) {
  for (long I = 0; I < Refusals; ++I)
    clFlush(NULL);
  return Refusals;
}

static long runRound(const char *Case, double Share) {
  return strcmp(Case, "probe") == 0 ? callWithoutQueue((long)(300000 * Share))
                                    : enqueueKernels((int)(8 * Share));
}

static cl_device_id deviceOn(const char *Platform) {
  cl_platform_id Platforms[8];
  cl_uint Count = 0;
  cl_device_id Device = NULL;
  MUST(clGetPlatformIDs(8, Platforms, &Count));
  for (cl_uint I = 0; I < Count && !Device; ++I) {
    char Name[256];
    MUST(clGetPlatformInfo(Platforms[I], CL_PLATFORM_NAME, 256, Name, NULL));
    if (strstr(Name, Platform))
      MUST(clGetDeviceIDs(Platforms[I], CL_DEVICE_TYPE_ALL, 1, &Device, NULL));
  }
  MUST(!Device);
  return Device;
}

int main(int Count, char **Arguments) {
  const char *Source = "kernel void tick(global int *a) { ++*a; }";
  cl_device_id Device = deviceOn(Arguments[3]);
  cl_context Context = clCreateContext(NULL, 1, &Device, NULL, NULL, NULL);
  cl_program Program =
      clCreateProgramWithSource(Context, 1, &Source, NULL, NULL);
  cl_mem Buffer = clCreateBuffer(Context, CL_MEM_READ_WRITE, 4, NULL, NULL);
  WithEvents = Count > 4;
  Queue = clCreateCommandQueue(
      Context, Device, WithEvents ? CL_QUEUE_PROFILING_ENABLE : 0, NULL);
  MUST(clBuildProgram(Program, 1, &Device, "", NULL, NULL));
  Kernel = clCreateKernel(Program, "tick", NULL);
  MUST(clSetKernelArg(Kernel, 0, sizeof(cl_mem), (void *)&Buffer));
  serve(Arguments, runRound);
}
