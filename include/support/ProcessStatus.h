// What Linux says of a process. The runtime records its own start; the analyzer
// compares it, to tell a process that is running from one that died.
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
  /// 0 for no such process.
  uint64_t StartMark = 0;
  uint64_t ParentPid = 0;
  uint64_t Group = 0;
  /// Its main thread has.
  bool HasEnded = false;
};

/// One of its files under /proc. Pid is a number, or "self".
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
  // After the bracketed command come the state, the parent, the group and, as
  // field 20, the start.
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
