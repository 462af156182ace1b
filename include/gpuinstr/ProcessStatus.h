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
  /// Its main thread has.
  bool HasEnded = false;
};

/// Pid is a number, or "self".
inline ProcessStatus processStatus(const std::string &Pid) {
  std::array<char, 1024> Text{};
  const int File =
      open(("/proc/" + Pid + "/stat").c_str(), O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return {};
  const bool WasRead = read(File, Text.data(), Text.size() - 1) > 0;
  close(File);
  // After the bracketed command come the state and, as field 20, the start.
  const char *Field = WasRead ? std::strrchr(Text.data(), ')') : nullptr;
  const bool HasEnded = Field && std::strncmp(Field, ") Z", 3) == 0;
  for (int Skipped = 0; Field && Skipped < 20; ++Skipped)
    Field = std::strchr(Field + 1, ' ');
  return {Field ? std::strtoull(Field, nullptr, 10) : 0, HasEnded};
}

} // namespace gpuinstr

#endif
