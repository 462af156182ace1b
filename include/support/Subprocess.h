// Runs other programs, for the compiler wrapper and the gpuinstr command.
// LLVM's ExecuteAndWait is not used because it does not say which signal ended
// a child.
#ifndef GPUINSTR_SUPPORT_SUBPROCESS_H
#define GPUINSTR_SUPPORT_SUBPROCESS_H

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <optional>
#include <spawn.h>
#include <string>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace gpuinstr {

using Command = std::vector<std::string>;

/// An empty path leaves the stream as it is.
struct Redirects {
  std::string Input;
  std::string Output;
  std::string Error;
};
constexpr const char *NullDevice = "/dev/null";

struct Outcome {
  int ExitStatus = 0;
  /// The signal that ended the child, or 0.
  int Signal = 0;
  /// The errno that kept the child from starting, or 0.
  int StartError = 0;
  pid_t Pid = 0;

  bool succeeded() const { return !ExitStatus && !Signal; }
};

namespace subprocess {

constexpr std::array<int, 4> StopSignals = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
inline volatile sig_atomic_t Child = 0;
inline volatile sig_atomic_t Interruption = 0;
/// Set while signals that were blocked during the spawn are delivered. Those
/// may predate the child, which then did not get them from the terminal.
inline volatile sig_atomic_t ChildIsNew = 0;

inline void passOn(int Signal, siginfo_t *Info, void *) {
  Interruption = Signal;
  // A signal from the terminal (SI_KERNEL) goes to the whole process group, so
  // a child that already existed has received it too.
  if (Child > 0 && (ChildIsNew || Info->si_code != SI_KERNEL))
    kill(Child, Signal);
}

/// Blocks the stop signals until there is a child to forward them to.
class HeldStopSignals {
public:
  HeldStopSignals() {
    sigset_t Held;
    sigemptyset(&Held);
    for (const int Signal : StopSignals)
      sigaddset(&Held, Signal);
    sigprocmask(SIG_BLOCK, &Held, &Before);
  }
  ~HeldStopSignals() { sigprocmask(SIG_SETMASK, &Before, nullptr); }
  HeldStopSignals(const HeldStopSignals &) = delete;
  HeldStopSignals &operator=(const HeldStopSignals &) = delete;

  const sigset_t &maskBefore() const { return Before; }

private:
  sigset_t Before;
};

inline std::vector<char *> argumentVector(const Command &Words) {
  std::vector<char *> Vector;
  for (const std::string &Word : Words)
    Vector.push_back(const_cast<char *>(Word.c_str()));
  Vector.push_back(nullptr);
  return Vector;
}

/// Uses a shell's exit statuses: 127 for "not found", and 126 for "cannot
/// execute".
inline Outcome failedToStart(int Error) {
  return {Error == ENOENT ? 127 : 126, 0, Error};
}

} // namespace subprocess

/// From now on, forwards the stop signals to the running child, so that this
/// process survives to clean up. An ignored signal stays ignored, in the child
/// too.
inline void passOnStopSignals() {
  for (const int Signal : subprocess::StopSignals) {
    struct sigaction Action{};
    if (sigaction(Signal, nullptr, &Action) != 0 ||
        Action.sa_handler == SIG_IGN)
      continue;
    Action.sa_sigaction = subprocess::passOn;
    Action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(Signal, &Action, nullptr);
  }
}

inline void restoreStopSignals() {
  for (const int Signal : subprocess::StopSignals)
    if (std::signal(Signal, SIG_DFL) == SIG_IGN)
      static_cast<void>(std::signal(Signal, SIG_IGN));
}

/// The signal that asked us to stop, or 0.
inline int interruption() { return subprocess::Interruption; }

/// Runs a command without a shell, searching PATH for the program. Starts
/// nothing if a stop signal has already arrived.
inline Outcome runAndWait(const Command &Words, const Redirects &Streams = {}) {
  std::optional<subprocess::HeldStopSignals> Held(std::in_place);
  if (interruption())
    return {0, interruption(), 0};
  // With SIGCHLD ignored, the child's status would be thrown away.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  const auto Open = [&](int Stream, const std::string &Path, int Flags) {
    if (!Path.empty())
      posix_spawn_file_actions_addopen(&Actions, Stream, Path.c_str(), Flags,
                                       0666);
  };
  Open(STDIN_FILENO, Streams.Input, O_RDONLY);
  Open(STDOUT_FILENO, Streams.Output, O_WRONLY | O_CREAT | O_TRUNC);
  Open(STDERR_FILENO, Streams.Error, O_WRONLY | O_CREAT | O_TRUNC);
  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  posix_spawnattr_setsigmask(&Attributes, &Held->maskBefore());
  posix_spawnattr_setflags(&Attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t Pid = 0;
  const int Error =
      posix_spawnp(&Pid, Words.front().c_str(), &Actions, &Attributes,
                   subprocess::argumentVector(Words).data(), environ);
  posix_spawnattr_destroy(&Attributes);
  posix_spawn_file_actions_destroy(&Actions);
  if (Error)
    return subprocess::failedToStart(Error);
  subprocess::Child = Pid;
  subprocess::ChildIsNew = 1;
  Held.reset();
  subprocess::ChildIsNew = 0;
  int Status = 0;
  while (waitpid(Pid, &Status, 0) < 0 && errno == EINTR) {
  }
  subprocess::Child = 0;
  if (WIFSIGNALED(Status))
    return {0, WTERMSIG(Status), 0, Pid};
  return {WEXITSTATUS(Status), 0, 0, Pid};
}

/// Ends this process with the child's exit status or signal. It does not unwind
/// the stack, so the caller must have cleaned up already.
[[noreturn]] inline void exitLike(const Outcome &Result) {
  if (!Result.Signal)
    std::exit(Result.ExitStatus);
  // A core file of ours would overwrite the child's.
  const rlimit NoCore{};
  setrlimit(RLIMIT_CORE, &NoCore);
  static_cast<void>(std::signal(Result.Signal, SIG_DFL));
  static_cast<void>(std::raise(Result.Signal));
  std::exit(128 + Result.Signal);
}

/// The file name of the program that started this one; empty if unknown.
inline std::string parentProgramName() {
  std::array<char, 4096> Path{};
  const std::string Link = "/proc/" + std::to_string(getppid()) + "/exe";
  if (readlink(Link.c_str(), Path.data(), Path.size() - 1) < 0)
    return {};
  const std::string Whole = Path.data();
  return Whole.substr(Whole.rfind('/') + 1);
}

inline void setVariable(const char *Name, const std::string &Value) {
  setenv(Name, Value.c_str(), 1);
}
inline void unsetVariable(const char *Name) { unsetenv(Name); }
inline std::string variable(const char *Name) {
  const char *Value = std::getenv(Name);
  return Value ? Value : "";
}

} // namespace gpuinstr

#endif
