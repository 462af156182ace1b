/* The least that has a probe. It needs the loader, but no device. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

int main(void) { return clFinish(NULL) == CL_INVALID_COMMAND_QUEUE ? 0 : 1; }
