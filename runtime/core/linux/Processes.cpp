#include "core/Os.h"
#include "core/Sanitizers.h"
#include "core/linux/Uncancellable.h"
#include "support/ProcessStatus.h"

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <cxxabi.h>
#include <mutex>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utility>

namespace gpuinstr::os {
namespace {

uint64_t readClock(clockid_t Clock) {
  timespec Now{};
  clock_gettime(Clock, &Now);
  return Now.tv_sec * 1'000'000'000ULL + Now.tv_nsec;
}

enum class MainThreadState : uint8_t { Unknown, Running, Ended };
std::atomic<MainThreadState> MainState{MainThreadState::Unknown};

/// The C library has one sequence for all threads.
struct {
  std::mutex Lock;
  unsigned Keepers = 0;
  char *Programs = nullptr;
  std::array<int32_t, 32> Ours{};
} RandomState;

} // namespace

uint64_t monotonicNs() { return readClock(CLOCK_MONOTONIC); }
uint64_t unixNs() { return readClock(CLOCK_REALTIME); }

void sleepMs(unsigned Milliseconds) {
  const Uncancellable Guard;
  const timespec Duration{Milliseconds / 1000,
                          Milliseconds % 1000 * 1'000'000L};
  nanosleep(&Duration, nullptr);
}

uint64_t processId() { return getpid(); }
uint64_t parentProcessId() { return getppid(); }
uint64_t threadId() { return syscall(SYS_gettid); }

std::string threadName() {
  std::array<char, 16> Name{};
  pthread_getname_np(pthread_self(), Name.data(), Name.size());
  return Name.data();
}

bool hasRaisedPrivileges() { return getauxval(AT_SECURE) != 0; }

uint64_t processStartMark() {
  const Uncancellable Guard;
  return processStatus("self").StartMark;
}

void watchMainThread() {
  static pthread_key_t Key;
  static const bool HasKey = pthread_key_create(&Key, [](void *) {
                               MainState = MainThreadState::Ended;
                             }) == 0;
  MainState = HasKey && pthread_setspecific(Key, &Key) == 0
                  ? MainThreadState::Running
                  : MainThreadState::Unknown;
}

bool mainThreadRunsElsewhere() {
  const Uncancellable Guard;
  if (threadId() == processId())
    return false;
  if (MainState != MainThreadState::Unknown)
    return MainState == MainThreadState::Running;
  return !mayOpenFiles() || !processStatus("self").HasEnded;
}

uint64_t randomWord() {
  const Uncancellable Guard;
  uint64_t Word = 0;
  if (getrandom(&Word, sizeof Word, GRND_NONBLOCK) != sizeof Word)
    Word = unixNs() ^ processId() << 40;
  return Word;
}

KeptRandomNumbers::KeptRandomNumbers() {
  const std::lock_guard Guard(RandomState.Lock);
  if (RandomState.Keepers++ == 0)
    RandomState.Programs =
        initstate(static_cast<unsigned>(randomWord()),
                  reinterpret_cast<char *>(RandomState.Ours.data()),
                  sizeof RandomState.Ours);
}

KeptRandomNumbers::~KeptRandomNumbers() {
  const std::lock_guard Guard(RandomState.Lock);
  if (--RandomState.Keepers == 0)
    setstate(RandomState.Programs);
}

std::string hostName() {
  std::array<char, 256> Name{};
  gethostname(Name.data(), Name.size() - 1);
  return Name.data();
}

const char *const *environment() { return environ; }

void exportVariable(std::string_view Name, std::string_view Value) {
  const std::string Prefix = std::string(Name) + "=";
  size_t Count = 0;
  while (environ && environ[Count])
    ++Count;
  // Both arrays stay for good: another thread may be reading the old one.
  struct Replacement {
    std::string Entry;
    std::vector<char *> Entries;
    const Replacement *Earlier;
  };
  static const Replacement *Latest;
  auto *New = new Replacement{Prefix + std::string(Value), {}, Latest};
  Latest = New;
  for (size_t I = 0; I < Count; ++I)
    if (std::strncmp(environ[I], Prefix.c_str(), Prefix.size()) != 0)
      New->Entries.push_back(environ[I]);
  New->Entries.push_back(New->Entry.data());
  New->Entries.push_back(nullptr);
  sanitizers::markWritten(New->Entry.data(), New->Entry.size() + 1);
  sanitizers::markWritten(New->Entries.data(),
                          New->Entries.size() * sizeof(char *));
  __atomic_store_n(&environ, New->Entries.data(), __ATOMIC_RELEASE);
}

void runInForkedChild(void (*Handler)()) {
  pthread_atfork(nullptr, nullptr, Handler);
}

void runAroundFork(void (*Before)(), void (*AfterInParent)()) {
  pthread_atfork(Before, AfterInParent, nullptr);
}

void runWhenExitStarts(void (*Handler)(void *)) {
  // exit() destroys the calling thread's thread-locals before anything else.
  static char InThisModule;
  thread_local bool WasCalled = false;
  if (!std::exchange(WasCalled, true) && threadId() == processId())
    abi::__cxa_thread_atexit(Handler, nullptr, &InThisModule);
}

void runAtExit(void (*Handler)()) { static_cast<void>(std::atexit(Handler)); }

void runAtThreadExit(void (*Handler)(void *), void *Value) {
  static pthread_key_t Key;
  static const bool HasKey = pthread_key_create(&Key, Handler) == 0;
  if (HasKey)
    pthread_setspecific(Key, Value);
}

bool startBackgroundThread(void *(*Body)(void *), void *Argument) {
  sigset_t All;
  sigset_t Before;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Before);
  pthread_t Thread{};
  const bool Started = pthread_create(&Thread, nullptr, Body, Argument) == 0;
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
  if (Started) {
    pthread_setname_np(Thread, "gpuinstr");
    pthread_detach(Thread);
  }
  return Started;
}

} // namespace gpuinstr::os
