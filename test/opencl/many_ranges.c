// Numbered ranges fold into one, lose no work, and keep their names in events.
// RUN: %enter && %cc %s -lOpenCL && ./a.out steps
// RUN: %rows range calls timed -- --by range | FileCheck %s
// CHECK: lost=0 untimed=0
// CHECK-DAG: range=step # calls=6000 timed=60{{$}}
// CHECK-DAG: range=step #/layer 1 calls=20 timed=20{{$}}
// CHECK-DAG: range=step #/layer 2 calls=20 timed=20{{$}}
// CHECK-DAG: range=layer 1 calls=1 timed=1{{$}}
// CHECK-DAG: range=layer 1/layer 1 calls=1 timed=1{{$}}
// CHECK-NOT: note:

// RUN: %rows range calls timed -- --by range-name | FileCheck %s --check-prefix=NAMED
// NAMED-DAG: range=layer 1 calls=22 timed=21{{$}}
// NAMED-DAG: range=layer 2 calls=20 timed=20{{$}}

// RUN: gpuinstr report --calls > calls && gpuinstr export --format chrome -o trace.json
// RUN: grep -oE 'step [0-9]+$' calls | diff - <(seq -f 'step %04g' 6000)
// RUN: grep -oE '"step [0-9#]+"' trace.json | diff - <(seq -f '"step %04g"' 6000)

// Past the limits, the report says so at the top, and kernels keep their names.
// RUN: ./a.out words && gpuinstr report | FileCheck %s --check-prefix=WORDS
// WORDS: Incomplete: there were more than 4096 distinct ranges
// WORDS: Wall time
// WORDS: many_ranges.c:{{[0-9]+}} add
// RUN: ./a.out deep && gpuinstr report --format json | FileCheck %s --check-prefix=DEEP
// DEEP: "gaps":
// DEEP: "cause": "limit",
// DEEP-NEXT: "text": "ranges were nested more than 256 deep
#include "opencl_setup.h"

#include <gpuinstr.h>

static cl_command_queue Queue;
static cl_kernel Kernel;

static void launch(void) { MUST(clEnqueueTask(Queue, Kernel, 0, NULL, NULL)); }

static void pushNumbered(const char *Format, int Number) {
  char Name[32];
  (void)snprintf(Name, sizeof Name, Format, Number);
  GPUINSTR_RANGE_PUSH(Name);
}

static void steps(void) {
  for (int Step = 1; Step <= 6000; ++Step) {
    pushNumbered("step %04d", Step);
    for (int Layer = 0; Layer <= 2 && Step % 300 == 1; ++Layer) {
      if (Layer)
        pushNumbered("layer %d", Layer);
      launch();
      if (Layer)
        GPUINSTR_RANGE_POP();
    }
    GPUINSTR_RANGE_POP();
  }
  GPUINSTR_RANGE_PUSH("layer 1");
  GPUINSTR_RANGE_PUSH("layer 1");
  launch();
  GPUINSTR_RANGE_POP();
  GPUINSTR_RANGE_POP();
}

static void words(void) {
  for (int I = 0; I < 140000; ++I) {
    const char Name[] = {(char)('a' + I % 26), (char)('a' + I / 26 % 26),
                         (char)('a' + I / 676 % 26), (char)('a' + I / 17576),
                         0};
    GPUINSTR_RANGE_PUSH(Name);
    GPUINSTR_RANGE_POP();
  }
  launch();
}

int main(int Count, char **Words) {
  const struct Setup S = setUp();
  Queue = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  Kernel = kernelOn(S, "add", clCreateBuffer(S.Context, 0, 4, NULL, NULL));
  if (strcmp(Words[Count - 1], "steps") == 0)
    steps();
  else if (strcmp(Words[Count - 1], "words") == 0)
    words();
  else
    for (int Depth = 0; Depth < 257; ++Depth)
      GPUINSTR_RANGE_PUSH("deeper");
  return clFinish(Queue);
}
