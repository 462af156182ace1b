// A call on a stack of the program's own making keeps its callers.
// RUN: %enter
// RUN: %cc -O0 %s -lOpenCL && ./a.out
// RUN: %rows calls -- --by path | grep clFinish | FileCheck %s
#include "opencl_setup.h"

#include <ucontext.h>

static void finish(void) { clFinish(NULL); }

static void task(void) {
  // CHECK: calls=1 path={{.*}}fibers.c:[[@LINE+1]]>fibers.c:9
  finish();
  for (int I = 0; I < 2; ++I)
    // CHECK: calls=2 path={{.*}}fibers.c:[[@LINE+1]]>fibers.c:9
    finish();
}

int main(void) {
  static char Stack[1 << 19];
  ucontext_t Main;
  ucontext_t Fiber;
  getcontext(&Fiber);
  Fiber.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = sizeof Stack};
  Fiber.uc_link = &Main;
  makecontext(&Fiber, task, 0);
  return swapcontext(&Main, &Fiber);
}
