// Once a call has been made, making it again needs nothing of the system.
// UNSUPPORTED: sanitizer
// RUN: %enter && %cc %s -lOpenCL
// RUN: for mode in profile light; do env GPUINSTR_MODE=$mode ./a.out 1000000 && \
// RUN:   %rows calls | FileCheck %s -DCALLS=1000000 || exit 1; done
//
// A trace needs it for the next piece of its file, which shows the filter
// works.
// RUN: ./a.out 500 && %rows calls | FileCheck %s -DCALLS=500
// RUN: not --crash ./a.out 1000000
// CHECK: clFlush calls=[[CALLS]]
#include "opencl_setup.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/// The clock is allowed, since some machines cannot read it without a call.
static void forbidSystemCalls(void) {
  struct sock_filter Steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_gettime, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const struct sock_fprog Filter = {sizeof Steps / sizeof *Steps, Steps};
  MUST(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  MUST(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter));
}

int main(int Count, char **Words) {
  const long Calls = strtol(Words[Count - 1], NULL, 10);
  for (long I = 0; I < Calls; ++I) {
    clFlush(NULL);
    if (I == 0)
      forbidSystemCalls();
  }
  _exit(0);
}
