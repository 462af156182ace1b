// What Linux says of a process. The runtime records its own start; the analyzer
// compares it, to tell a process that is running from one that died.
#ifndef GPUINSTR_PROCESSSTATUS_H
#define GPUINSTR_PROCESSSTATUS_H

#include <array>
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
  /// Its main thread has.
  bool HasEnded = false;
};

/// The start of one of its files under /proc. Pid is a number, or "self".
inline std::string processFile(const std::string &Pid, const char *Name) {
  std::array<char, 1024> Text{};
  const int File =
      open(("/proc/" + Pid + "/" + Name).c_str(), O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return "";
  const ssize_t Size = read(File, Text.data(), Text.size());
  close(File);
  return {Text.data(), Size > 0 ? static_cast<size_t>(Size) : 0};
}

inline ProcessStatus processStatus(const std::string &Pid) {
  const std::string Text = processFile(Pid, "stat");
  // After the bracketed command come the state, the parent and, as field 20,
  // the start.
  const char *State = std::strrchr(Text.c_str(), ')');
  const auto Field = [&](int Number) -> uint64_t {
    const char *At = State;
    for (; At && Number > 0; --Number)
      At = std::strchr(At + 1, ' ');
    return At ? std::strtoull(At, nullptr, 10) : 0;
  };
  return {Field(20), Field(2), State && std::strncmp(State, ") Z", 3) == 0};
}

} // namespace gpuinstr

#endif
