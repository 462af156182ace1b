// Finds a thread's callers in code that has no frame pointers. The rule for
// each return address is read from the unwind tables once, and then kept.
#ifndef GPUINSTR_RUNTIME_CORE_UNWINDER_H
#define GPUINSTR_RUNTIME_CORE_UNWINDER_H

#include "core/CallPaths.h"
#include "core/KnownStacks.h"

namespace gpuinstr {

/// A return address that the unwinder is to give in place of another.
struct FrameSwap {
  uintptr_t Found;
  uintptr_t Given;
};
inline thread_local FrameSwap UnwindingSwap;

class Unwinder {
public:
  /// Stops before the first frame in the code StopAt. Path is valid until the
  /// next call. A Hint that differs between call paths makes this quicker.
  GPUINSTR_SIDE_PATH void unwind(CallPath &Path, os::AddressRange StopAt = {},
                                 uint64_t Hint = 0);

private:
  /// Frame is a frame record. Empty if some frame needs the system's unwinder.
  GPUINSTR_SIDE_PATH std::optional<size_t> followRules(const uintptr_t *Frame,
                                                       uint64_t Unloads,
                                                       os::AddressRange StopAt);

  KnownStacks Known;
  std::array<uintptr_t, CallPath::DeepestUnwound> Addresses;
  HashCache<os::FrameRule> Rules;
};

} // namespace gpuinstr

#endif
