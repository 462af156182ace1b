/* Stands between the runtime and the C library, to count the locks that it
 * takes, its allocations, and the system calls with which it grows its file. */
#ifndef WATCH_RUNTIME_H
#define WATCH_RUNTIME_H

#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/types.h>

inline thread_local bool IsWatching = false;
inline int CostlyCalls = 0;

inline void seeCallFrom(void *Caller) {
  Dl_info Module{};
  if (!IsWatching)
    return;
  IsWatching = false;
  CostlyCalls +=
      dladdr(Caller, &Module) && std::strstr(Module.dli_fname, "libgpuinstr");
  IsWatching = true;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming,
// misc-definitions-in-headers)
extern "C" void *__libc_malloc(size_t);
extern "C" void *malloc(size_t Size) noexcept {
  seeCallFrom(__builtin_return_address(0));
  return __libc_malloc(Size);
}

#define WATCH(Name, Parameters, Arguments)                                     \
  extern "C" int Name Parameters {                                             \
    static void *Real;                                                         \
    seeCallFrom(__builtin_return_address(0));                                  \
    Real = Real ? Real : dlsym(RTLD_NEXT, #Name);                              \
    return reinterpret_cast<int(*) Parameters>(Real) Arguments;                \
  }
WATCH(pthread_mutex_lock, (pthread_mutex_t * Lock) noexcept, (Lock))
WATCH(pthread_mutex_trylock, (pthread_mutex_t * Lock) noexcept, (Lock))
WATCH(posix_fallocate, (int File, off_t Start, off_t Size), (File, Start, Size))
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming,
// misc-definitions-in-headers)

/// Prints how many of 400 calls of Issue were costly: at first, and once warm.
/// A few may be, for a sample or for the next piece of a file or buffer.
template <typename Action, typename Wait>
void watch(Action Issue, Wait Finish) {
  constexpr int Rounds = 40;
  for (int Round = 0; Round < Rounds; ++Round) {
    int Costly = 0;
    for (int I = 0; I < 400; ++I) {
      CostlyCalls = 0;
      IsWatching = true;
      Issue();
      IsWatching = false;
      Costly += CostlyCalls != 0;
    }
    Finish();
    if (Round == 0 || Round == Rounds - 1)
      std::printf("%s: %d\n", Round ? "warm" : "cold", Costly);
  }
}

#endif
