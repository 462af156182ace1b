// The program's dlerror and errno are as in the plain build, from the start.
// RUN: %enter && gcc -I%inputs %s -lOpenCL -ldl -o plain && %cc %s -lOpenCL -ldl
// RUN: for mode in trace light off; do \
// RUN:   env GPUINSTR_MODE=$mode %same ./plain ::: ./a.out | FileCheck %s || exit 1; done
// CHECK: at the start: 0, none
// CHECK: after a first call: 33, ./absent.so: cannot open
// CHECK: given before: ./absent.so: cannot open
// CHECK: once taken: 33, none
// CHECK: status 0
#include "opencl_setup.h"

#include <dlfcn.h>
#include <errno.h>

static const char *show(const char *When) {
  const int Error = errno;
  const char *Text = dlerror();
  printf("%s: %d, %s\n", When, Error, Text ? Text : "none");
  return Text;
}

int main(void) {
  show("at the start");
  dlopen("./absent.so", RTLD_NOW);
  errno = EDOM;
  clFinish(NULL);
  const char *Given = show("after a first call");
  clFlush(NULL);
  printf("given before: %s\n", Given);
  errno = EDOM;
  show("once taken");
  return 0;
}
