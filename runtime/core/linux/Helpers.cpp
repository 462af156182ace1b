// A process that has called exec sends SIGCHLD when it ends. So the helper is
// the child of a go-between, which calls no exec and sends no signal. Both
// share our memory until then, and so use nothing but system calls.
#include "core/Os.h"
#include "core/linux/Uncancellable.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// Sanitizers replace clone, and take it for a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __clone(int (*Body)(void *), void *Stack, int Flags,
                       void *Argument, ...);

#define GPUINSTR_IN_CLONE __attribute__((no_sanitize("address", "thread")))

namespace gpuinstr::os {
namespace {

/// A file in memory, whose number is above those of the standard streams.
struct MemoryFile {
  MemoryFile() {
    const long Made = syscall(SYS_memfd_create, "gpuinstr", 1);
    Number = fcntl(static_cast<int>(Made), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(static_cast<int>(Made));
  }
  ~MemoryFile() { close(Number); }
  MemoryFile(const MemoryFile &) = delete;
  MemoryFile &operator=(const MemoryFile &) = delete;

  int Number;
};

struct HelperStart {
  char *const *Words;
  char *const *Variables;
  std::array<int, 3> Streams;
  char *Stack;
};

GPUINSTR_IN_CLONE int startHelper(void *Given) {
  const auto &Start = *static_cast<const HelperStart *>(Given);
  for (int Stream = 0; Stream <= STDERR_FILENO; ++Stream)
    syscall(SYS_dup3, Start.Streams[Stream], Stream, 0);
  // The other signals stay blocked: a handler would be the program's.
  const uint64_t Alarm = uint64_t{1} << (SIGALRM - 1);
  syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &Alarm, nullptr, sizeof Alarm);
  syscall(SYS_execve, Start.Words[0], Start.Words, Start.Variables);
  return 1;
}

GPUINSTR_IN_CLONE int goBetween(void *Given) {
  const std::array<uint64_t, 4> DefaultAction{};
  for (const int Signal : {SIGCHLD, SIGALRM})
    syscall(SYS_rt_sigaction, Signal, &DefaultAction, nullptr,
            sizeof(uint64_t));
  const int Helper =
      __clone(startHelper, static_cast<HelperStart *>(Given)->Stack,
              CLONE_VM | CLONE_VFORK | SIGCHLD, Given);
  int Status = 1;
  if (Helper > 0)
    syscall(SYS_wait4, Helper, &Status, 0, nullptr);
  return Status != 0;
}

std::vector<char *> pointersTo(std::vector<std::string> &Texts) {
  std::vector<char *> List(Texts.size() + 1);
  std::transform(Texts.begin(), Texts.end(), List.begin(),
                 [](std::string &Text) { return Text.data(); });
  return List;
}

bool runUnnoticed(HelperStart Start) {
  constexpr size_t StackBytes = 64 << 10;
  std::vector<char> Stacks(2 * StackBytes);
  Start.Stack = Stacks.data() + StackBytes;
  sigset_t All;
  sigset_t Before;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Before);
  const int Child = __clone(goBetween, Stacks.data() + Stacks.size(),
                            CLONE_VM | CLONE_VFORK, &Start);
  int Status = 1;
  if (Child > 0)
    syscall(SYS_wait4, Child, &Status, __WCLONE, nullptr);
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
  return Status == 0;
}

} // namespace

std::optional<std::string> outputOfHelper(std::vector<std::string> Words,
                                          std::vector<std::string> Variables,
                                          std::string_view Input) {
  const Uncancellable Guard;
  if (!mayOpenFiles())
    return std::nullopt;
  const auto Overridden = static_cast<ptrdiff_t>(Variables.size());
  for (char **Next = environ; Next && *Next; ++Next)
    if (const std::string Name(*Next, std::strcspn(*Next, "="));
        std::none_of(Variables.begin(), Variables.begin() + Overridden,
                     [&](const std::string &Own) {
                       return Own.rfind(Name + '=', 0) == 0;
                     }))
      Variables.emplace_back(*Next);
  const MemoryFile In;
  const MemoryFile Out;
  const MemoryFile Errors;
  if (pwrite(In.Number, Input.data(), Input.size(), 0) !=
          static_cast<ssize_t>(Input.size()) ||
      Out.Number < 0 || Errors.Number < 0 ||
      !runUnnoticed({pointersTo(Words).data(),
                     pointersTo(Variables).data(),
                     {In.Number, Out.Number, Errors.Number},
                     nullptr}))
    return std::nullopt;
  std::string Output(lseek(Out.Number, 0, SEEK_END), '\0');
  if (pread(Out.Number, Output.data(), Output.size(), 0) !=
      static_cast<ssize_t>(Output.size()))
    return std::nullopt;
  return Output;
}

} // namespace gpuinstr::os
