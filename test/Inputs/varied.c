/* Threads, a child, ranges, commands that may overlap,
 * a failure, and names that other tools could take for their own syntax:
 * </script><img src="x" onerror="document.title = 'run'"> <!-- */
#include "opencl_setup.h"

#include <gpuinstr.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const OddNames[] = {
    "</script><script>document.title = 'run'</script>",
    "\"quoted\" 'twice'); DROP TABLE totals; --",
    "two\nlines \033[2J and \377\376",
    "=1+1 => a C b [{c} {1}] [@] d; #",
    "007",
};

static struct Setup Made;
static int Rounds = 20;

/* One's name starts with the other's. */
static void finish(cl_command_queue Queue) { MUST(clFinish(Queue)); }
static void finishAll(cl_command_queue Queue) { finish(Queue); }

static void *addUp(void *Properties) {
  cl_command_queue Queue =
      clCreateCommandQueue(Made.Context, Made.Device, (size_t)Properties, NULL);
  cl_mem Buffer = clCreateBuffer(Made.Context, 0, 4096, NULL, NULL);
  cl_kernel Add = kernelOn(Made, "add", Buffer);
  const size_t Items = 1024;
  static int Numbers[1024];
  GPUINSTR_RANGE_PUSH("adding");
  MUST(clEnqueueWriteBuffer(Queue, Buffer, 1, 0, 4096, Numbers, 0, 0, 0));
  for (int I = 0; I < Rounds; ++I) {
    MUST(clEnqueueNDRangeKernel(Queue, Add, 1, 0, &Items, 0, 0, 0, 0));
    if (I % 1000 == 999)
      MUST(clFinish(Queue));
  }
  finishAll(Queue);
  GPUINSTR_RANGE_POP();
  MUST(clRetainMemObject(Buffer));
  MUST(clReleaseMemObject(Buffer));
  return Buffer;
}

int main(int Count, char **Words) {
  Rounds = Count > 1 ? atoi(Words[1]) : Rounds;
  const pid_t Child = Count > 2 ? fork() : -1;
  Made = setUp();
  pthread_t Other;
  void *Second = NULL;
  pthread_create(&Other, NULL, addUp,
                 (void *)CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem First = addUp(NULL);
  pthread_join(Other, &Second);
  MUST(clReleaseMemObject(First));
  MUST(clReleaseMemObject(Second));
  for (size_t I = 0; I < sizeof OddNames / sizeof *OddNames; ++I) {
    GPUINSTR_RANGE_PUSH(OddNames[I]);
    clFinish(NULL);
    GPUINSTR_RANGE_POP();
  }
  return Child > 0 && wait(NULL) != Child;
}
