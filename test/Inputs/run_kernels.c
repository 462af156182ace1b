/* Usage: run_kernels FILE.cl OPTIONS ITEMS GROUP
 * Launches each kernel twice, with the same input, and prints a hash of what it
 * wrote. Each takes (global const T *in, global T *out, int n), where n is
 * ITEMS. A GROUP of 0 lets the driver choose. */
#include "opencl_setup.h"

enum { Words = 1 << 18, MostKernels = 256 };

static cl_int In[Words];
static cl_int Out[Words];
static char Text[1 << 20];

static void launch(struct Setup Made, cl_command_queue Queue, cl_kernel Kernel,
                   size_t Items, size_t Group) {
  const cl_int Count = (cl_int)Items;
  memset(Out, 0, sizeof Out);
  cl_mem Buffers[2];
  for (cl_uint I = 0; I < 2; ++I) {
    Buffers[I] = clCreateBuffer(Made.Context, CL_MEM_COPY_HOST_PTR, sizeof In,
                                I ? Out : In, NULL);
    MUST(clSetKernelArg(Kernel, I, sizeof(cl_mem), (void *)&Buffers[I]));
  }
  MUST(clSetKernelArg(Kernel, 2, sizeof Count, &Count));
  MUST(clEnqueueNDRangeKernel(Queue, Kernel, 1, NULL, &Items,
                              Group ? &Group : NULL, 0, NULL, NULL));
  MUST(clEnqueueReadBuffer(Queue, Buffers[1], CL_TRUE, 0, sizeof Out, Out, 0,
                           NULL, NULL));
  unsigned Hash = 0;
  for (int I = 0; I < Words; ++I)
    Hash = (Hash ^ Hash >> 13) * 31 + Out[I];
  printf(" %08x", Hash);
  for (int I = 0; I < 2; ++I)
    MUST(clReleaseMemObject(Buffers[I]));
}

int main(int Count, char **Given) {
  FILE *File = Count == 5 ? fopen(Given[1], "r") : NULL;
  MUST(!File || !fread(Text, 1, sizeof Text - 1, File) || fclose(File));
  for (int I = 0; I < Words; ++I)
    In[I] = I;
  const struct Setup Made = setUp();
  cl_command_queue Queue =
      clCreateCommandQueue(Made.Context, Made.Device, 0, NULL);
  const char *Source = Text;
  cl_program Program =
      clCreateProgramWithSource(Made.Context, 1, &Source, NULL, NULL);
  MUST(clBuildProgram(Program, 0, NULL, Given[2], NULL, NULL));
  cl_kernel Kernels[MostKernels];
  cl_uint KernelCount = 0;
  MUST(clCreateKernelsInProgram(Program, MostKernels, Kernels, &KernelCount));
  for (cl_uint K = 0; K < KernelCount; ++K) {
    char Name[64];
    MUST(clGetKernelInfo(Kernels[K], CL_KERNEL_FUNCTION_NAME, sizeof Name, Name,
                         NULL));
    printf("%s", Name);
    for (int Time = 0; Time < 2; ++Time)
      launch(Made, Queue, Kernels[K], strtoul(Given[3], NULL, 10),
             strtoul(Given[4], NULL, 10));
    puts("");
  }
  return 0;
}
