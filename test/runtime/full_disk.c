// On a disk that fills up, or is read-only, the program runs on.
// REQUIRES: mounts
// RUN: %enter && %cc %s -lOpenCL && mkdir disk
// RUN: unshare -rm sh -ec 'mount -t tmpfs -o size=200k none disk; export GPUINSTR_OUTPUT=disk/first; \
// RUN:   ./a.out 10; GPUINSTR_OUTPUT=disk/second ./a.out 1000000; \
// RUN:   cat /dev/zero > disk/rest || GPUINSTR_OUTPUT=disk/third ./a.out 10; cp -r disk copy; \
// RUN:   mount -o remount,ro disk; ./a.out 10' 2>&1 | FileCheck %s
// CHECK: made 10
// CHECK: warning: cannot extend {{.*}}second{{.*}} No space left on device
// CHECK: made 1000000
// CHECK: warning: nothing is recorded: {{.*}}third: No space left on device
// CHECK: made 10
// CHECK: warning: nothing is recorded: {{.*}}first: Read-only file system
// CHECK: made 10
//
// RUN: ls -A copy/third | count 0
// RUN: %rows -- copy/first | FileCheck %s --check-prefix=FIRST
// FIRST: clFlush calls=10
// FIRST-NEXT: end
// RUN: %rows -- copy/second | FileCheck %s --check-prefix=SECOND
// SECOND: clFlush calls=1000000
// SECOND: note: the event log {{.*}} full disk
#include "opencl_setup.h"

int main(int Count, char **Words) {
  const long Calls = strtol(Words[Count - 1], NULL, 10);
  for (long I = 0; I < Calls; ++I)
    clFlush(NULL);
  fprintf(stderr, "made %ld\n", Calls);
}
