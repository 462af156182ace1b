/* Does all that takes the runtime through its slow paths, on several threads.
 * With an argument it needs no driver, which MemorySanitizer would object to.
 */
#include "opencl_setup.h"

#include <gpuinstr.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; // NOLINT(readability-identifier-naming)

enum { Threads = 3 };

struct Worker {
  pthread_t Thread;
  cl_command_queue Queue;
  cl_kernel Kernel;
};

static void launch(const struct Worker *Own) {
  const size_t One = 1;
  clEnqueueNDRangeKernel(Own->Queue, Own->Kernel, 1, NULL, &One, &One, 0, NULL,
                         NULL);
}

static void *work(void *Own) {
  for (int Round = 0; Round < 20; ++Round) {
    GPUINSTR_RANGE_PUSH(Round % 2 ? "odd" : "even");
    for (int I = 0; I < 20; ++I)
      launch(Own);
    clFinish(((struct Worker *)Own)->Queue);
    GPUINSTR_RANGE_POP();
  }
  return NULL;
}

static int forkTwice(void) {
  int Status = 0;
  for (int Depth = 0; Depth < 2; ++Depth) {
    clFlush(NULL);
    if (fork() != 0) {
      wait(&Status);
      if (Depth == 0)
        return Status;
      break;
    }
  }
  exit(Status != 0);
}

int main(int Count, char **Words) {
  static struct Worker Workers[Threads];
  size_t Length = 0;
  (void)Words;
  for (char **Entry = environ; *Entry; ++Entry)
    Length += strlen(*Entry);
  if (!Length || (Count > 1 && forkTwice() != 0))
    return 1;
  for (int I = 0; Count == 1 && I < Threads; ++I) {
    const struct Setup S = setUp();
    Workers[I].Queue = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
    Workers[I].Kernel =
        kernelOn(S, "add", clCreateBuffer(S.Context, 0, 4, NULL, NULL));
    launch(&Workers[I]);
    clFinish(Workers[I].Queue);
  }
  for (int Wave = 0; Wave < 2; ++Wave) {
    for (int I = 0; I < Threads; ++I)
      pthread_create(&Workers[I].Thread, NULL, work, &Workers[I]);
    for (int I = 0; I < Threads; ++I)
      pthread_join(Workers[I].Thread, NULL);
  }
  puts("done");
  return 0;
}
