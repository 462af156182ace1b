// What a longer run costs in disk and memory, in each mode.
// REQUIRES: pocl
// UNSUPPORTED: sanitizer
// RUN: %enter && %cc -O2 %s -lOpenCL
// DEFINE: %{size} = cat gpuinstr.out/*/*.gpuinstr | wc -c && rm -r gpuinstr.out
//
// RUN: for mode in profile light; do export GPUINSTR_MODE=$mode; \
// RUN:   test $(./a.out 2 > memory && %{size}) = $(./a.out 200 > memory && %{size}) || exit 1; done
//
// RUN: ./a.out 100 && %rows calls untimed bytes device_estimated | FileCheck %s --check-prefix=LIGHT
// RUN: gpuinstr report | FileCheck %s --check-prefix=TEXT
// RUN: not gpuinstr report --events 2>&1 | FileCheck %s --check-prefix=EVENTS && rm -r gpuinstr.out
// LIGHT: add calls=100000 untimed=0 bytes=null device_estimated=true
// LIGHT: DtoH calls=100 untimed=0 bytes=400 device_estimated=true
// LIGHT: note: light mode counts calls exactly and estimates their times from samples{{$}}
// LIGHT: note: an error bar cannot allow for rare long launches
// TEXT: GPU time ~{{.*}} estimated from {{[0-9,]+}} samples
// TEXT: ~{{.*}} 100,000 {{[0-9,]+}} {{.*}} add
// EVENTS: run it with GPUINSTR_MODE=trace
//
// RUN: export GPUINSTR_MODE=trace
// RUN: test $(./a.out 600 > memory && %{size}) -lt $((32 * 600000))
// RUN: test $(cat memory) -lt 2048
//
// RUN: env GPUINSTR_TRACE_LIMIT=1 ./a.out 100 && %rows | FileCheck %s --check-prefix=CAPPED
// RUN: test $(%{size}) -lt 1200000
// CAPPED: lost=0 untimed=0
// CAPPED: add calls=100000 failed=0 timed=100000
// CAPPED: note: the event log {{.*}} from {{[1-9][0-9]*}} ms on, {{[0-9]+}} events are in the totals only
#include "opencl_setup.h"

#include <sys/resource.h>

static long peakKiB(void) {
  struct rusage Usage;
  getrusage(RUSAGE_SELF, &Usage);
  return Usage.ru_maxrss;
}

// Prints how much its memory grew in the last third of the run.
int main(int Count, char **Words) {
  const long Thousands = strtol(Words[Count - 1], NULL, 10);
  const struct Setup S = setUp();
  const size_t One = 1;
  long Before = 0;
  int Value = 0;
  cl_command_queue Q = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_mem Buffer = clCreateBuffer(S.Context, 0, 4, NULL, NULL);
  cl_kernel Add = kernelOn(S, "add", Buffer);
  for (long Done = 0; Done < Thousands; ++Done) {
    if (Done == Thousands * 2 / 3)
      Before = peakKiB();
    for (int I = 0; I < 1000; ++I)
      MUST(clEnqueueNDRangeKernel(Q, Add, 1, 0, &One, &One, 0, NULL, NULL));
    MUST(clEnqueueReadBuffer(Q, Buffer, CL_TRUE, 0, 4, &Value, 0, NULL, NULL));
  }
  printf("%ld\n", peakKiB() - Before);
}
