// Reads a process's status from /proc. The runtime records its own start time,
// and the analyzer compares that to tell a running process from a dead one.
#ifndef GPUINSTR_SUPPORT_PROCESSSTATUS_H
#define GPUINSTR_SUPPORT_PROCESSSTATUS_H

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <string>
#include <unistd.h>

namespace gpuinstr {

struct ProcessStatus {
  /// The start time in clock ticks since boot, or 0 if there is no such
  /// process.
  uint64_t StartMark = 0;
  uint64_t ParentPid = 0;
  uint64_t Group = 0;
  /// The main thread has ended, which leaves the process in the zombie state.
  bool HasEnded = false;
};

/// Returns the contents of /proc/Pid/Name. Pid is a number, or "self".
inline std::string processFile(const std::string &Pid, const char *Name) {
  const int File =
      open(("/proc/" + Pid + "/" + Name).c_str(), O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return "";
  std::string Text;
  for (ssize_t Size = 1; Size > 0;) {
    constexpr size_t Piece = 4096;
    const size_t Before = Text.size();
    Text.resize(Before + Piece);
    Size = read(File, &Text[Before], Piece);
    Text.resize(Before + (Size > 0 ? Size : 0));
  }
  close(File);
  return Text;
}

inline ProcessStatus processStatus(const std::string &Pid) {
  const std::string Text = processFile(Pid, "stat");
  // Fields are counted from the end of the parenthesised command name: 1 is the
  // state, 2 the parent, 3 the process group and 20 the start time.
  const char *State = std::strrchr(Text.c_str(), ')');
  const auto Field = [&](int Number) -> uint64_t {
    const char *At = State;
    for (; At && Number > 0; --Number)
      At = std::strchr(At + 1, ' ');
    return At ? std::strtoull(At, nullptr, 10) : 0;
  };
  return {Field(20), Field(2), Field(3),
          State && std::strncmp(State, ") Z", 3) == 0};
}

} // namespace gpuinstr

#endif
