/* The steps of transpose.cu, in OpenCL. Run it in the folder of transpose.cl.
 *
 *   gcc -g transpose.c -lOpenCL
 *   gpuinstr run --metrics advice -- ./a.out naive
 *   gpuinstr advise
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(Condition) require(Condition, #Condition, __LINE__)

enum { Side = 4096, Tile = 32, Rows = 8, Repeats = 100, MostPlatforms = 8 };

static float Matrix[Side * Side];

static void require(int Holds, const char *What, int Line) {
  if (!Holds) {
    fprintf(stderr, "line %d: not so: %s\n", Line, What);
    exit(1);
  }
}

/* The first GPU, or else the first platform's default device. */
static cl_device_id chooseDevice(void) {
  cl_platform_id Platforms[MostPlatforms];
  cl_uint Count = 0;
  cl_device_id Device = NULL;
  REQUIRE(!clGetPlatformIDs(MostPlatforms, Platforms, &Count));
  for (cl_uint P = 0; P < Count && P < MostPlatforms; ++P)
    if (!clGetDeviceIDs(Platforms[P], CL_DEVICE_TYPE_GPU, 1, &Device, NULL))
      return Device;
  REQUIRE(!clGetDeviceIDs(*Platforms, CL_DEVICE_TYPE_ALL, 1, &Device, NULL));
  return Device;
}

static cl_kernel buildStep(cl_context Context, const char *Step) {
  static char Text[1 << 16];
  const char *Source = Text;
  FILE *File = fopen("transpose.cl", "r");
  REQUIRE(File != NULL);
  REQUIRE(fread(Text, 1, sizeof Text - 1, File) > 0);
  fclose(File);
  char Options[80];
  snprintf(Options, sizeof Options,
           "-DSIDE=%d -DTILE=%d -DROWS=%d -DPADDING=%d", Side, Tile, Rows,
           !strcmp(Step, "padded"));
  cl_program Code = clCreateProgramWithSource(Context, 1, &Source, NULL, NULL);
  REQUIRE(!clBuildProgram(Code, 0, NULL, Options, NULL, NULL));
  return clCreateKernel(Code, strcmp(Step, "naive") ? "tiled" : "naive", NULL);
}

static int isTransposed(void) {
  for (int At = 0; At < Side * Side; ++At) {
    const int From = At % Side * Side + At / Side;
    if (Matrix[At] != (float)From)
      return 0;
  }
  return 1;
}

int main(int Count, char **Words) {
  const char *Step = Count == 2 ? Words[1] : "";
  if (strcmp(Step, "naive") != 0 && strcmp(Step, "tiled") != 0 &&
      strcmp(Step, "padded") != 0) {
    fprintf(stderr, "usage: %s naive|tiled|padded\n", Words[0]);
    return 2;
  }
  for (int At = 0; At < Side * Side; ++At)
    Matrix[At] = (float)At;
  cl_device_id Device = chooseDevice();
  cl_context Context = clCreateContext(NULL, 1, &Device, NULL, NULL, NULL);
  cl_command_queue Queue = clCreateCommandQueue(Context, Device, 0, NULL);
  cl_kernel Kernel = buildStep(Context, Step);
  cl_mem Buffers[2];
  for (cl_uint I = 0; I < 2; ++I) {
    Buffers[I] = clCreateBuffer(Context, 0, sizeof Matrix, NULL, NULL);
    REQUIRE(!clSetKernelArg(Kernel, I, sizeof(cl_mem), (void *)&Buffers[I]));
  }
  REQUIRE(!clEnqueueWriteBuffer(Queue, Buffers[0], CL_TRUE, 0, sizeof Matrix,
                                Matrix, 0, NULL, NULL));

  const size_t Items[] = {Side, (size_t)Side / Tile * Rows};
  const size_t Group[] = {Tile, Rows};
  for (int I = 0; I < Repeats; ++I)
    REQUIRE(!clEnqueueNDRangeKernel(Queue, Kernel, 2, NULL, Items, Group, 0,
                                    NULL, NULL));
  REQUIRE(!clEnqueueReadBuffer(Queue, Buffers[1], CL_TRUE, 0, sizeof Matrix,
                               Matrix, 0, NULL, NULL));

  const int IsRight = isTransposed();
  printf("%s: %s\n", Step, IsRight ? "transposed" : "wrong");
  for (int I = 0; I < 2; ++I)
    REQUIRE(!clReleaseMemObject(Buffers[I]));
  return IsRight ? 0 : 1;
}
