// The runtime is not instrumented, so a sanitizer in the program sees its calls
// of the C library but not its stores and atomics, and would report errors that
// are none. Without a sanitizer these do nothing.
#ifndef GPUINSTR_RUNTIME_CORE_SANITIZERS_H
#define GPUINSTR_RUNTIME_CORE_SANITIZERS_H

#include <cstddef>

namespace gpuinstr::sanitizers {

bool arePresent();

/// While one lives, this thread's accesses and allocations are not checked. Nor
/// do its locks order threads, which would hide the program's own races.
class Unchecked {
public:
  Unchecked();
  ~Unchecked();
  Unchecked(const Unchecked &) = delete;
  Unchecked &operator=(const Unchecked &) = delete;

  /// For a thread that exits while one lives.
  static void end();

private:
  bool IsOutermost;
};

/// While one lives locks count again, for a call that may run the program's
/// callbacks or free what the program has used.
class ProgramsLocks {
public:
  ProgramsLocks();
  ~ProgramsLocks();
  ProgramsLocks(const ProgramsLocks &) = delete;
  ProgramsLocks &operator=(const ProgramsLocks &) = delete;

private:
  bool WereIgnored;
};

/// For memory that the runtime has filled and the program will read.
void markWritten(const void *Address, size_t Size);

} // namespace gpuinstr::sanitizers

#endif
