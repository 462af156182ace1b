// The program sees only its own objects, whatever way it makes its kernels.
// RUN: %enter && gcc -g -I%inputs %s -lOpenCL -o plain && ./plain > plain.txt 2> plain.err
// RUN: %cc %s -lOpenCL && env GPUINSTR_METRICS=advice GPUINSTR_QUIET=1 ./a.out 2> err | diff plain.txt -
// RUN: diff plain.err err && %counted item_global_stores item_image_writes | FileCheck %s

// So does one that was not rebuilt, or has the loader of the CUDA toolkit.
// RUN: %if !sanitizer %{ gpuinstr run -m accesses -- ./plain | diff plain.txt - %}
// RUN: %counted item_global_stores item_image_writes | FileCheck %s
// RUN: %if readers %{ env LD_LIBRARY_PATH=%toolkit_loader:$LD_LIBRARY_PATH GPUINSTR_METRICS=accesses ./a.out | diff plain.txt - %}
// RUN: %counted item_global_stores item_image_writes | FileCheck %s

// That loader cuts its list of drivers short, and the peaks are still measured.
// RUN: %if readers %{ env LD_LIBRARY_PATH=%toolkit_loader:$LD_LIBRARY_PATH OCL_ICD_VENDORS=%t XDG_CACHE_HOME=%t/cache \
// RUN:   OCL_ICD_FILENAMES=libm.so.6:libpocl.so.2 GPUINSTR_METRICS=accesses ./a.out | diff plain.txt - %}
// RUN: gpuinstr report --format json | grep '"measured_bytes_per_s": [1-9]'

// RUN: env GPUINSTR_METRICS=accesses GPUINSTR_METRICS_KERNELS=absent ./a.out 2>&1 | grep "no launch matched"
// RUN: env GPUINSTR_METRICS=accesses GPUINSTR_COUNTER_SOURCE=hardware ./a.out 2>&1 | grep "get timing alone"
#include "opencl_setup.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const size_t Items = 64;
static struct Setup Made;
static cl_command_queue Queue;
static cl_mem Buffer;
static volatile sig_atomic_t Signals;

static cl_program programOf(const char *Source) {
  return clCreateProgramWithSource(Made.Context, 1, &Source, NULL, NULL);
}

static cl_kernel kernelOf(cl_program Program, const char *Name) {
  Made.Program = Program;
  cl_kernel Kernel = kernelOn(Made, Name, Buffer);
  MUST(clReleaseProgram(Program));
  return Kernel;
}

static void printFirst(void) {
  int First = 0;
  MUST(clEnqueueReadBuffer(Queue, Buffer, CL_TRUE, 0, sizeof First, &First, 0,
                           NULL, NULL));
  printf("first: %d\n", First);
}

#define RUN(Kernel)                                                            \
  do {                                                                         \
    MUST(clEnqueueNDRangeKernel(Queue, Kernel, 1, NULL, &Items, NULL, 0, NULL, \
                                NULL));                                        \
    MUST(clReleaseKernel(Kernel));                                             \
    printFirst();                                                              \
  } while (0)

static void waitForUserEvent(void) {
  cl_program Program = programOf("kernel void gated(global int *a, local int "
                                 "*t, long v) { a[get_global_id(0)] += v; }");
  MUST(clBuildProgram(Program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
  cl_kernel Kernel = kernelOf(Program, "gated");
  srandom(1);
  cl_long Value = 5;
  cl_event Gate = clCreateUserEvent(Made.Context, NULL);
  cl_event Done = NULL;
  printf("without arguments: %d\n",
         clEnqueueNDRangeKernel(Queue, Kernel, 1, NULL, &Items, NULL, 0, NULL,
                                NULL));
  MUST(clSetKernelArg(Kernel, 1, 64, NULL));
  MUST(clSetKernelArg(Kernel, 2, sizeof Value, &Value));
  Value = 6;
  // CHECK: gated calls=1 timed=0 profiled=1 {{.*}} item_global_stores=64
  // CHECK-NEXT: twins_objects.c:[[#@LINE-14]] 64
  MUST(clEnqueueNDRangeKernel(Queue, Kernel, 1, NULL, &Items, NULL, 1, &Gate,
                              &Done));
  cl_int Status = 0;
  cl_uint Count = 0;
  char Names[64];
  MUST(clGetEventInfo(Done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof Status,
                      &Status, NULL));
  MUST(clGetKernelInfo(Kernel, CL_KERNEL_NUM_ARGS, sizeof Count, &Count, NULL));
  MUST(clGetProgramInfo(Program, CL_PROGRAM_KERNEL_NAMES, sizeof Names, Names,
                        NULL));
  printf("waits: %d, %u arguments, kernels: %s\n", Status > CL_RUNNING, Count,
         Names);
  printf("random: %ld\n", random());
  MUST(clSetUserEventStatus(Gate, CL_COMPLETE));
  MUST(clWaitForEvents(1, &Done));
  MUST(clReleaseEvent(Done) | clReleaseEvent(Gate) | clReleaseKernel(Kernel));
  printFirst();
}

static void compileAndLink(void) {
  const char *HeaderName = "store.h";
  cl_program Header = programOf("void store(global int *a, int v);");
  cl_program Parts[] = {
      programOf("#include \"store.h\"\n"
                "kernel void linked(global int *a) { store(a, V); store(a + "
                "64, V); }"),
      programOf(
          "#include \"store.h\"\n"
          "void store(global int *a, int v) { a[get_global_id(0)] = v + V; }")};
  for (int I = 0; I < 2; ++I)
    MUST(clCompileProgram(Parts[I], 0, NULL, I ? "-DV=1" : "-DV=20", 1, &Header,
                          &HeaderName, NULL, NULL));
  cl_kernel Kernel = kernelOf(
      clLinkProgram(Made.Context, 0, NULL, NULL, 2, Parts, NULL, NULL, NULL),
      "linked");
  MUST(clReleaseProgram(Header) | clReleaseProgram(Parts[0]) |
       clReleaseProgram(Parts[1]));
  // CHECK: linked {{.*}} item_global_stores=128
  // CHECK-NEXT: twins_objects.c:[[#@LINE-10]] 128
  RUN(Kernel);
}

static void changeHeaderAndUseBinary(void) {
  cl_program Programs[2];
  for (int I = 0; I < 2; ++I) {
    FILE *File = fopen("value.h", "w");
    MUST(!File || fprintf(File, "#define VALUE %d\n", 30 + I) < 0 ||
         fclose(File));
    Programs[I] =
        programOf("#include \"value.h\"\n"
                  "kernel void valued(global int *a) { a[0] = VALUE; }");
    MUST(clBuildProgram(Programs[I], 0, NULL, "-I .", NULL, NULL));
  }
  size_t Size = 0;
  MUST(clGetProgramInfo(Programs[1], CL_PROGRAM_BINARY_SIZES, sizeof Size,
                        &Size, NULL));
  const unsigned char *Binary = malloc(Size);
  MUST(clGetProgramInfo(Programs[1], CL_PROGRAM_BINARIES, sizeof Binary,
                        (void *)&Binary, NULL));
  cl_program Loaded = clCreateProgramWithBinary(Made.Context, 1, &Made.Device,
                                                &Size, &Binary, NULL, NULL);
  free((void *)Binary);
  MUST(clBuildProgram(Loaded, 0, NULL, "", NULL, NULL) |
       clReleaseProgram(Programs[1]));
  cl_kernel Kernel = kernelOf(Programs[0], "valued");
  // CHECK: valued calls=1 timed=0 profiled=1
  RUN(Kernel);
  Kernel = kernelOf(Loaded, "valued");
  // CHECK: valued calls=1 timed=1
  RUN(Kernel);
}

static void useImage(void) {
  const cl_image_format Format = {CL_RGBA, CL_FLOAT};
  const cl_image_desc Shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                               .image_width = Items,
                               .image_height = 2};
  cl_mem Image = clCreateImage(Made.Context, 0, &Format, &Shape, NULL, NULL);
  cl_program Program =
      programOf("kernel void paint(global int *a, write_only image2d_t i) {"
                "  write_imagef(i, (int2)(get_global_id(0), 0), a[0]); }");
  MUST(clBuildProgram(Program, 0, NULL, "", NULL, NULL));
  cl_kernel Kernel = kernelOf(Program, "paint");
  MUST(clSetKernelArg(Kernel, 1, sizeof(cl_mem), (void *)&Image));
  // CHECK: paint {{.*}} item_image_writes=64
  RUN(Kernel);
  MUST(clReleaseMemObject(Image));
}

static void failToBuild(void) {
  cl_program Program =
      programOf("kernel void broken(void) { undeclared = 1; }");
  char Log[4096] = "";
  printf("broken: %d\n", clBuildProgram(Program, 0, NULL, "", NULL, NULL));
  clGetProgramBuildInfo(Program, Made.Device, CL_PROGRAM_BUILD_LOG, sizeof Log,
                        Log, NULL);
  printf("log: %d %d\n", !!strstr(Log, "undeclared"),
         !!strstr(Log, "gpuinstr_"));
  MUST(clReleaseProgram(Program));
}

static void countSignal(int Signal) { Signals += Signal == SIGCHLD; }

// PoCL starts a linker for each kernel that it has not met, so the signals are
// those of a second build of the same source.
static void watchForChildren(void) {
  MUST(signal(SIGCHLD, countSignal) == SIG_ERR);
  cl_program Program = setUp().Program;
  printf("children: %d %d\n", Signals,
         Program && waitpid(-1, NULL, WNOHANG) != -1);
}

static cl_uint referencesToContext(void) {
  cl_uint Count = 0;
  MUST(clGetContextInfo(Made.Context, CL_CONTEXT_REFERENCE_COUNT, sizeof Count,
                        &Count, NULL));
  return Count;
}

int main(void) {
  static int Zeros[128];
  Made = setUp();
  const cl_uint Before = referencesToContext();
  Queue = clCreateCommandQueue(Made.Context, Made.Device, 0, NULL);
  Buffer = clCreateBuffer(Made.Context, CL_MEM_COPY_HOST_PTR, sizeof Zeros,
                          Zeros, NULL);
  waitForUserEvent();
  compileAndLink();
  changeHeaderAndUseBinary();
  useImage();
  failToBuild();
  MUST(clFinish(Queue) | clReleaseMemObject(Buffer) |
       clReleaseCommandQueue(Queue));
  for (int Ms = 0; Ms < 2000 && referencesToContext() != Before; ++Ms)
    usleep(1000);
  printf("references left: %u\n", referencesToContext() - Before);
  watchForChildren();
  // CHECK: note: kernel valued was not counted, because its program was made from a binary
  return 0;
}
