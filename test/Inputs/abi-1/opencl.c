#include "opencl_setup.h"

int main(void) {
  const struct Setup S = setUp();
  const size_t Items = 4;
  int Values[4] = {0};
  cl_command_queue_properties Properties = 9;
  cl_command_queue Q = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_mem Buffer = clCreateBuffer(S.Context, 0, sizeof Values, NULL, NULL);
  cl_kernel Add = kernelOn(S, "add", Buffer);
  clEnqueueWriteBuffer(Q, Buffer, CL_FALSE, 0, 16, Values, 0, NULL, NULL);
  for (int I = 0; I < 3; ++I)
    clEnqueueNDRangeKernel(Q, Add, 1, NULL, &Items, NULL, 0, NULL, NULL);
  clEnqueueReadBuffer(Q, Buffer, CL_TRUE, 0, 16, Values, 0, NULL, NULL);
  clGetCommandQueueInfo(Q, CL_QUEUE_PROPERTIES, 8, &Properties, NULL);
  printf("value %d, properties %d\n", Values[3], (int)Properties);
  return clReleaseCommandQueue(Q);
}
