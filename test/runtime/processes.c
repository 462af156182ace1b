// Children share the run and never write into their parent's recording. The
// program keeps its errno and its descriptors, and may close or move anything.
// RUN: %enter
// RUN: %cc %s -lOpenCL && ./a.out && ls gpuinstr.out | count 1
// RUN: %rows calls | FileCheck %s
// CHECK: lost=0 untimed=0 complete=true,true,false,true
#include "opencl_setup.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

static void flush(int Times) {
  for (int I = 0; I < Times; ++I)
    // CHECK: processes.c:[[@LINE+1]] stream clFlush calls=100111
    clFlush(NULL);
}

int main(int Count, char **Words) {
  int Status = 0;
  const int FirstFree = dup(0);
  close(FirstFree);
  errno = EDOM;
  flush(Count > 1 ? 0 : 1);
  if (Count > 1) {
    flush(100);
    return 0;
  }
  if (errno != EDOM || dup(0) != FirstFree)
    return 1;
  if (fork() == 0) {
    flush(4);
    exit(0);
  }
  wait(&Status);
  if (fork() == 0) {
    flush(6);
    execl(Words[0], Words[0], "again", NULL);
  }
  wait(&Status);
  for (int Descriptor = 3; Descriptor < 64; ++Descriptor)
    close(Descriptor);
  if (chdir("/") != 0)
    return 1;
  flush(100000);
  return Status;
}
