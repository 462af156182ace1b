// A program that confines itself after set-up runs on, and is still recorded.
// REQUIRES: pocl
// UNSUPPORTED: sanitizer
// RUN: %enter && %cc %s -lOpenCL -pthread
// RUN: for how in kill refuse allow-list limits; do for mode in trace profile light; do \
// RUN:   env GPUINSTR_MODE=$mode ./a.out $how && %rows calls | FileCheck %s --check-prefixes=CHECK,WHOLE || exit 1; done; done
// RUN: %if user-namespaces %{ unshare -r ./a.out chroot && %rows calls | FileCheck %s --check-prefixes=CHECK,WHOLE %}
// WHOLE: lost=0 untimed=0
//
// Without its descriptor, or room for its file, the report says what is
// missing.
// RUN: for how in close-and-kill file-size; do ./a.out $how 2>&1 | grep 'warning: cannot extend' && \
// RUN:   %rows calls | grep 'note: the event log .* stopped' || exit 1; done
//
// A filter that comes before a process's first call leaves it unrecorded.
// RUN: for how in kill-first kill-and-fork; do ./a.out $how 2>&1 | FileCheck %s --check-prefix=FIRST || exit 1; done
// FIRST: warning: nothing is recorded: {{.*}} seccomp {{.*}} GPUINSTR_IN_SANDBOX=1
// RUN: env GPUINSTR_IN_SANDBOX=1 ./a.out harmless-first && %rows calls | FileCheck %s
//
// A filter that the program was started under, as in a container, changes
// nothing.
// RUN: ./a.out launch kill && %rows calls | FileCheck %s --check-prefixes=CHECK,WHOLE
#include "opencl_setup.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const int Opening[] = {
    SYS_openat,    SYS_socket,    SYS_execve,    SYS_mkdirat,
    SYS_ftruncate, SYS_fallocate, SYS_fdatasync, -1};
/// What docs/running.md lists, and then what the program itself needs.
static const int Needed[] = {SYS_fstat,
                             SYS_newfstatat,
                             SYS_pwrite64,
                             SYS_mmap,
                             SYS_munmap,
                             SYS_mprotect,
                             SYS_madvise,
                             SYS_brk,
                             SYS_futex,
                             SYS_rt_sigprocmask,
                             SYS_prctl,
                             SYS_getpid,
                             SYS_gettid,
                             SYS_sched_getaffinity,
                             SYS_clock_gettime,
                             SYS_clock_nanosleep,
                             SYS_write,

#ifdef SYS_poll
                             SYS_poll,
#endif
                             SYS_ppoll,
                             SYS_exit_group,
                             SYS_clone,
                             SYS_clone3,
                             SYS_rseq,
                             SYS_set_robust_list,
                             -1};
static const int Harmless[] = {SYS_reboot, -1};

static void filter(const int *Calls, unsigned Listed, unsigned Others) {
  struct sock_filter Steps[64] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0)};
  unsigned short Count = 1;
  for (; *Calls >= 0; ++Calls) {
    Steps[Count++] =
        (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, *Calls, 0, 1);
    Steps[Count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, Listed);
  }
  Steps[Count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, Others);
  const struct sock_fprog Filter = {Count, Steps};
  MUST(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  MUST(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter));
}

static void confine(const char *How) {
  const struct rlimit None = {0, 0};
  for (int Number = 3; strstr(How, "close") && Number < 1024; ++Number)
    close(Number);
  if (strstr(How, "kill"))
    filter(Opening, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW);
  if (strstr(How, "refuse"))
    filter(Opening, SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_ALLOW);
  if (strstr(How, "harmless"))
    filter(Harmless, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW);
  if (strstr(How, "allow-list"))
    filter(Needed, SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS);
  if (strstr(How, "limits"))
    MUST(setrlimit(RLIMIT_NOFILE, &None));
  if (strstr(How, "file-size"))
    MUST(setrlimit(RLIMIT_FSIZE, &None));
}

static cl_context Context;
static cl_device_id Device;

static void *copyAndExit(void *Unused) {
  static int Value;
  cl_command_queue Q = clCreateCommandQueue(Context, Device, 0, NULL);
  cl_mem Buffer = clCreateBuffer(Context, 0, 4, NULL, NULL);
  (void)Unused;
  for (int I = 0; I < 3000; ++I)
    // CHECK: sandbox.c:[[@LINE+1]] copy clEnqueueReadBuffer DtoH calls=3000
    MUST(clEnqueueReadBuffer(Q, Buffer, I % 100 == 99, 0, 4, &Value, 0, 0, 0));
  exit(0);
}

int main(int Count, char **Words) {
  const char *How = Words[1];
  cl_platform_id Platform = NULL;
  pthread_t Thread;
  int Status = 0;
  if (Count > 2) {
    confine("harmless");
    return execl(Words[0], Words[0], Words[2], NULL);
  }
  MUST(clGetPlatformIDs(1, &Platform, NULL));
  MUST(clGetDeviceIDs(Platform, CL_DEVICE_TYPE_ALL, 1, &Device, NULL));
  Context = clCreateContext(NULL, 1, &Device, NULL, NULL, NULL);
  if (!strstr(How, "first"))
    clFlush(NULL);
  confine(How);
  if (strstr(How, "chroot"))
    MUST(chroot("gpuinstr.out"));
  if (strstr(How, "fork") && fork() == 0)
    _exit(clFlush(NULL) != CL_INVALID_COMMAND_QUEUE);
  if (strstr(How, "fork") && (wait(&Status) < 0 || Status != 0))
    return 1;
  pthread_create(&Thread, NULL, copyAndExit, NULL);
  return pthread_join(Thread, NULL);
}
