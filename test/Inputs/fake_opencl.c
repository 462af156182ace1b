/* Stands in for OpenCL on systems for which the tests have none. Each kernel is
 * called "fake", takes 1,000 ns, and is seen to be over after 20 ms. */
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* NOLINTBEGIN(misc-unused-parameters, bugprone-reserved-identifier) */
enum { KernelNs = 1000, DelayNs = 20000000 };

/* A driver's handles start with its table, which tells them from a mock's. */
static const cl_icd_dispatch Table = {.clGetDeviceInfo = clGetDeviceInfo};
static const cl_icd_dispatch *OnlyDevice = &Table;

struct _cl_command_queue {
  const cl_icd_dispatch *Dispatch;
  cl_command_queue_properties Properties;
};

struct _cl_event {
  const cl_icd_dispatch *Dispatch;
  int References;
  cl_ulong QueuedNs;
};

static cl_ulong now(void) {
  struct timespec Now;
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return Now.tv_sec * 1000000000ULL + Now.tv_nsec;
}

static cl_int give(const void *Answer, size_t Size, size_t Room, void *Value,
                   size_t *SizeOut) {
  if (Value && Room < Size)
    return CL_INVALID_VALUE;
  if (Value)
    memcpy(Value, Answer, Size);
  if (SizeOut)
    *SizeOut = Size;
  return CL_SUCCESS;
}

#define QUERY(Function, Object)                                                \
  cl_int Function(Object Of, cl_uint Name, size_t Room, void *Value,           \
                  size_t *SizeOut)
#define GIVE(Answer) give(&(Answer), sizeof(Answer), Room, Value, SizeOut)

cl_int clGetDeviceIDs(cl_platform_id Platform, cl_device_type Type,
                      cl_uint Room, cl_device_id *Devices, cl_uint *Count) {
  *Devices = (cl_device_id)&OnlyDevice;
  return CL_SUCCESS;
}

cl_command_queue clCreateCommandQueue(cl_context Context, cl_device_id Device,
                                      cl_command_queue_properties Properties,
                                      cl_int *Status) {
  cl_command_queue Queue = malloc(sizeof *Queue);
  *Queue = (struct _cl_command_queue){&Table, Properties};
  if (Status)
    *Status = CL_SUCCESS;
  return Queue;
}

cl_kernel clCreateKernel(cl_program Program, const char *Name, cl_int *Status) {
  static const cl_icd_dispatch *OnlyKernel = &Table;
  if (Status)
    *Status = CL_SUCCESS;
  return (cl_kernel)&OnlyKernel;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue Queue, cl_kernel Kernel,
                              cl_uint Dimensions, const size_t *Offset,
                              const size_t *Global, const size_t *Local,
                              cl_uint Count, const cl_event *After,
                              cl_event *Event) {
  if (Event) {
    *Event = malloc(sizeof **Event);
    **Event = (struct _cl_event){&Table, 1, now()};
  }
  return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue Queue) {
  const struct timespec Delay = {0, DelayNs};
  return nanosleep(&Delay, NULL);
}

cl_int clFlush(cl_command_queue Queue) { return CL_SUCCESS; }
cl_int clRetainCommandQueue(cl_command_queue Queue) { return CL_SUCCESS; }
cl_int clReleaseCommandQueue(cl_command_queue Queue) { return CL_SUCCESS; }

cl_int clRetainEvent(cl_event Event) {
  __atomic_add_fetch(&Event->References, 1, __ATOMIC_RELAXED);
  return CL_SUCCESS;
}

cl_int clReleaseEvent(cl_event Event) {
  if (__atomic_sub_fetch(&Event->References, 1, __ATOMIC_ACQ_REL) == 0)
    free(Event);
  return CL_SUCCESS;
}

QUERY(clGetCommandQueueInfo, cl_command_queue) {
  const void *Device = &OnlyDevice;
  if (Name == CL_QUEUE_DEVICE)
    return GIVE(Device);
  return Name == CL_QUEUE_PROPERTIES ? GIVE(Of->Properties) : CL_INVALID_VALUE;
}

QUERY(clGetEventInfo, cl_event) {
  const cl_int State =
      now() - Of->QueuedNs < DelayNs ? CL_RUNNING : CL_COMPLETE;
  return Name == CL_EVENT_COMMAND_EXECUTION_STATUS ? GIVE(State)
                                                   : CL_INVALID_VALUE;
}

QUERY(clGetEventProfilingInfo, cl_event) {
  const cl_ulong Ns =
      Of->QueuedNs + (Name == CL_PROFILING_COMMAND_END ? KernelNs : 0);
  return now() - Of->QueuedNs < DelayNs ? CL_PROFILING_INFO_NOT_AVAILABLE
                                        : GIVE(Ns);
}

QUERY(clGetKernelInfo, cl_kernel) {
  return Name == CL_KERNEL_FUNCTION_NAME ? GIVE("fake") : CL_INVALID_VALUE;
}

QUERY(clGetDeviceInfo, cl_device_id) { return CL_INVALID_VALUE; }
QUERY(clGetImageInfo, cl_mem) { return CL_INVALID_VALUE; }

cl_int clGetKernelWorkGroupInfo(cl_kernel Kernel, cl_device_id Device,
                                cl_uint Name, size_t Room, void *Value,
                                size_t *SizeOut) {
  return CL_INVALID_VALUE;
}
/* NOLINTEND(misc-unused-parameters, bugprone-reserved-identifier) */
