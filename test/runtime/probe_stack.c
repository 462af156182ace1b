// The stack that a probe needs, measured around a call that itself needs none.
// UNSUPPORTED: sanitizer
// RUN: %enter && for level in -O0 -O2; do %cc $level %s -lOpenCL -Wl,-z,now && \
// RUN:   used=$(./a.out) && echo "$level: $used" && test $used -le 2048 || exit 1; done
//
// A coroutine within its thread's stack cannot be told from that thread, so the
// runtime stays on it.
// RUN: used=$(./a.out within) && echo "within: $used" && test $used -le 6144
//
// Thread-locals come out of the stack of every thread.
// RUN: size=$(readelf -lW %prefix/lib/gpuinstr/libgpuinstr.so.1 | awk '$1 == "TLS" { print $6 }')
// RUN: test $((size)) -le 1024
#include "opencl_setup.h"

#include <gpuinstr.h>
#include <ucontext.h>

enum { Paint = 0xa5 };

static void work(void) {
  GPUINSTR_RANGE_PUSH("all");
  for (int I = 0; I < 100000; ++I)
    clEnqueueNDRangeKernel(NULL, NULL, 0, NULL, NULL, NULL, 0, NULL, NULL);
  GPUINSTR_RANGE_POP();
}

int main(int Count, char **Words) {
  enum { Size = 64 << 10 };
  static unsigned char Apart[Size];
  unsigned char Within[Size];
  unsigned char *Stack = strcmp(Words[Count - 1], "within") ? Apart : Within;
  static ucontext_t Main;
  static ucontext_t Coroutine;
  size_t Untouched = 0;
  if (Stack == Within)
    clFlush(NULL);
  memset(Stack, Paint, Size);
  getcontext(&Coroutine);
  Coroutine.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = Size};
  Coroutine.uc_link = &Main;
  makecontext(&Coroutine, work, 0);
  swapcontext(&Main, &Coroutine);
  while (Stack[Untouched] == Paint)
    ++Untouched;
  printf("%zu\n", Size - Untouched);
  return 0;
}
