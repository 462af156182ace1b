// Linked without --wrap, the fallbacks find none of glibc's own functions, just
// as on an old system.
#include <chrono>
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <pthread.h>
#include <thread>

int conditionWait(pthread_cond_t *, pthread_mutex_t *, clockid_t,
                  const timespec *) __asm__("__wrap_pthread_cond_clockwait");
int timedLock(pthread_mutex_t *, clockid_t,
              const timespec *) __asm__("__wrap_pthread_mutex_clocklock");
#if __GLIBC_PREREQ(2, 35)
int findObject(void *, dl_find_object *) __asm__("__wrap__dl_find_object");
#endif

namespace {

using namespace std::chrono_literals;

/// Wait takes a deadline on the monotonic clock, and is to time out at it.
template <typename Action> void expectTimeoutAtDeadline(Action Wait) {
  for (const auto Length : {-1500ms, 0ms, 50ms}) {
    const auto Start = std::chrono::steady_clock::now();
    const auto End = (Start + Length).time_since_epoch();
    const timespec Deadline{End / 1s, (End % 1s).count()};
    EXPECT_EQ(Wait(&Deadline), ETIMEDOUT);
    const auto Taken = std::chrono::steady_clock::now() - Start;
    EXPECT_GE(Taken, Length);
    EXPECT_LT(Taken, 950ms);
  }
}

TEST(LibcFallbacks, AWaitEndsAtItsDeadline) {
  pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t Never = PTHREAD_COND_INITIALIZER;
  pthread_mutex_lock(&Lock);
  expectTimeoutAtDeadline([&](const timespec *Deadline) {
    return conditionWait(&Never, &Lock, CLOCK_MONOTONIC, Deadline);
  });
  std::thread([&] {
    expectTimeoutAtDeadline([&](const timespec *Deadline) {
      return timedLock(&Lock, CLOCK_MONOTONIC, Deadline);
    });
  }).join();
  pthread_mutex_unlock(&Lock);
}

#if __GLIBC_PREREQ(2, 35)
TEST(LibcFallbacks, FindTheUnwindTablesThatGlibcFinds) {
  for (void *Code :
       {reinterpret_cast<void *>(&findObject), dlsym(RTLD_DEFAULT, "qsort")}) {
    dl_find_object Ours{};
    dl_find_object Theirs{};
    ASSERT_EQ(findObject(Code, &Ours), 0);
    ASSERT_EQ(_dl_find_object(Code, &Theirs), 0);
    EXPECT_EQ(Ours.dlfo_eh_frame, Theirs.dlfo_eh_frame);
  }
  dl_find_object None{};
  EXPECT_EQ(findObject(&None, &None), -1);
}
#endif

} // namespace
