// What the headers and static libraries of a recent system call, and an older
// glibc lacks. The linker sends each call of NAME to __wrap_NAME, and
// __real_NAME is glibc's own, or null. The build reads the names from here.
#include <cstdint>
#include <ctime>
#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FROM_GLIBC __attribute__((weak, visibility("default")))

namespace {

/// The older waits know only the calendar's clock.
timespec inCalendarTime(clockid_t Clock, const timespec &Deadline) {
  constexpr long Second = 1'000'000'000;
  timespec Now{};
  timespec Result{};
  clock_gettime(Clock, &Now);
  clock_gettime(CLOCK_REALTIME, &Result);
  const long Ns = Result.tv_nsec + Deadline.tv_nsec - Now.tv_nsec + Second;
  Result.tv_sec += Deadline.tv_sec - Now.tv_sec + Ns / Second - 1;
  Result.tv_nsec = Ns % Second;
  return Result;
}

#if __GLIBC_PREREQ(2, 35)
struct ObjectSearch {
  uintptr_t Address;
  dl_find_object Found;
};

/// Fills in only what libgcc's unwinder reads.
int findUnwindTables(dl_phdr_info *Module, size_t, void *Argument) {
  auto &Search = *static_cast<ObjectSearch *>(Argument);
  bool HoldsAddress = false;
  Search.Found = {};
  for (unsigned I = 0; I < Module->dlpi_phnum; ++I) {
    const ElfW(Phdr) &Segment = Module->dlpi_phdr[I];
    const uintptr_t Begin = Module->dlpi_addr + Segment.p_vaddr;
    if (Segment.p_type == PT_LOAD)
      HoldsAddress |= Search.Address - Begin < Segment.p_memsz;
    if (Segment.p_type == PT_GNU_EH_FRAME)
      Search.Found.dlfo_eh_frame = reinterpret_cast<void *>(Begin);
  }
  return HoldsAddress;
}
#endif

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

// Since 2.18. Without it a thread's objects are not destroyed when it ends, and
// the runtime's exit handler is the first to wait for unfinished work.
FROM_GLIBC int __real___cxa_thread_atexit_impl(void (*)(void *), void *,
                                               void *);
int __wrap___cxa_thread_atexit_impl(void (*Destroy)(void *), void *Object,
                                    void *Module) {
  return __real___cxa_thread_atexit_impl
             ? __real___cxa_thread_atexit_impl(Destroy, Object, Module)
             : -1;
}

// Since 2.25.
ssize_t __wrap_getrandom(void *Buffer, size_t Size, unsigned Flags) {
  return syscall(SYS_getrandom, Buffer, Size, Flags);
}

int __wrap_getentropy(void *Buffer, size_t Size) {
  return __wrap_getrandom(Buffer, Size, 0) == static_cast<ssize_t>(Size) ? 0
                                                                         : -1;
}

// Since 2.30.
FROM_GLIBC int __real_pthread_cond_clockwait(pthread_cond_t *,
                                             pthread_mutex_t *, clockid_t,
                                             const timespec *);
int __wrap_pthread_cond_clockwait(pthread_cond_t *Condition,
                                  pthread_mutex_t *Lock, clockid_t Clock,
                                  const timespec *Deadline) {
  if (__real_pthread_cond_clockwait)
    return __real_pthread_cond_clockwait(Condition, Lock, Clock, Deadline);
  const timespec Converted = inCalendarTime(Clock, *Deadline);
  return pthread_cond_timedwait(Condition, Lock, &Converted);
}

FROM_GLIBC int __real_pthread_mutex_clocklock(pthread_mutex_t *, clockid_t,
                                              const timespec *);
int __wrap_pthread_mutex_clocklock(pthread_mutex_t *Lock, clockid_t Clock,
                                   const timespec *Deadline) {
  if (__real_pthread_mutex_clocklock)
    return __real_pthread_mutex_clocklock(Lock, Clock, Deadline);
  const timespec Converted = inCalendarTime(Clock, *Deadline);
  return pthread_mutex_timedlock(Lock, &Converted);
}

// Since 2.32. Zero is always safe: it says that there may be other threads.
char __wrap___libc_single_threaded = 0;

#if __GLIBC_PREREQ(2, 33)
// LLVM asks, for statistics that we never print.
struct mallinfo2 __wrap_mallinfo2() { return {}; }
#endif

#if __GLIBC_PREREQ(2, 35)
FROM_GLIBC int __real__dl_find_object(void *, dl_find_object *);
int __wrap__dl_find_object(void *Address, dl_find_object *Result) {
  if (__real__dl_find_object)
    return __real__dl_find_object(Address, Result);
  ObjectSearch Search{reinterpret_cast<uintptr_t>(Address), {}};
  if (!dl_iterate_phdr(findUnwindTables, &Search))
    return -1;
  *Result = Search.Found;
  return 0;
}
#endif

// Since 2.36. LLVM names temporary files with it, and tries again on a clash.
uint32_t __wrap_arc4random() {
  uint32_t Word = 0;
  if (__wrap_getrandom(&Word, sizeof Word, GRND_NONBLOCK) == sizeof Word)
    return Word;
  timespec Now{};
  clock_gettime(CLOCK_REALTIME, &Now);
  return Now.tv_nsec ^ static_cast<uint32_t>(getpid()) << 12;
}

// Since 2.38 the headers rename these to forms that also read "0b101".
long plainStrtol(const char *, char **, int) __asm__("strtol");
unsigned long plainStrtoul(const char *, char **, int) __asm__("strtoul");
static_assert(sizeof(long) == sizeof(long long));

long __wrap___isoc23_strtol(const char *Text, char **End, int Base) {
  return plainStrtol(Text, End, Base);
}
long long __wrap___isoc23_strtoll(const char *Text, char **End, int Base) {
  return plainStrtol(Text, End, Base);
}
unsigned long __wrap___isoc23_strtoul(const char *Text, char **End, int Base) {
  return plainStrtoul(Text, End, Base);
}
unsigned long long __wrap___isoc23_strtoull(const char *Text, char **End,
                                            int Base) {
  return plainStrtoul(Text, End, Base);
}

} // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
