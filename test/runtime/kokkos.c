// The runtime answers Kokkos's Tools interface. This program loads the tool as
// Kokkos does.
// RUN: %enter && %cc %s -lOpenCL && ./a.out
// RUN: %rows range calls timed -- --by range | FileCheck %s
// CHECK-DAG: range=solve calls=1 timed=1
// CHECK-DAG: range=solve/axpy calls=1 timed=1

// A kernel goes by its label, which also tells it from a launch without one.
// RUN: gpuinstr report --kernel axpy | grep -E 'kokkos.c:[0-9]+ +axpy$'
// RUN: %rows calls label -- --kernel axpy | grep ' add calls=1 label=axpy'

// The user's own tool keeps its place.
// RUN: env KOKKOS_TOOLS_LIBS=theirs.so ./a.out; test $? = 2
// RUN: env KOKKOS_PROFILE_LIBRARY=theirs.so ./a.out; test $? = 1

// `gpuinstr run` asks only a program that has Kokkos, and not a script.
// RUN: gcc -I%inputs %s -lOpenCL -o plain
// RUN: %if !sanitizer %{ gpuinstr run --by range -- ./plain 2>&1 | grep solve/axpy %}
// RUN: gpuinstr run -- env | not grep KOKKOS
#include "opencl_setup.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>

int main(void) {
  const char *Path = getenv("KOKKOS_TOOLS_LIBS");
  void *Tool = Path ? dlopen(Path, RTLD_NOW) : NULL;
  if (!Tool)
    return Path ? 2 : 1;
  void (*AskSettings)(uint32_t, bool *) =
      dlsym(Tool, "kokkosp_request_tool_settings");
  void (*Push)(const char *) = dlsym(Tool, "kokkosp_push_profile_region");
  void (*Pop)(void) = dlsym(Tool, "kokkosp_pop_profile_region");
  void (*Begin)(const char *, uint32_t, uint64_t *) =
      dlsym(Tool, "kokkosp_begin_parallel_for");
  void (*End)(uint64_t) = dlsym(Tool, "kokkosp_end_parallel_for");
  const struct Setup S = setUp();
  cl_command_queue Queue = clCreateCommandQueue(S.Context, S.Device, 0, NULL);
  cl_kernel Kernel = kernelOn(S, "add", clCreateBuffer(S.Context, 0, 4, 0, 0));
  bool WantsFences = true;
  uint64_t Id = 0;
  AskSettings(1, &WantsFences);
  Push("solve");
  Begin("axpy", 0, &Id);
  MUST(clEnqueueTask(Queue, Kernel, 0, NULL, NULL));
  End(Id);
  Pop();
  MUST(clEnqueueTask(Queue, Kernel, 0, NULL, NULL));
  MUST(clFinish(Queue));
  return WantsFences ? 3 : 0;
}
