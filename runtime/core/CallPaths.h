// Takes call paths, and stores them by module so that they outlive the process.
#ifndef GPUINSTR_RUNTIME_CORE_CALLPATHS_H
#define GPUINSTR_RUNTIME_CORE_CALLPATHS_H

#include "core/Catalog.h"

namespace gpuinstr {

/// Return addresses, innermost first.
struct CallPath {
  static constexpr size_t Deepest = 64;
  std::array<uintptr_t, Deepest> Addresses;
  size_t Depth = 0;
  uint64_t Hash = 0;
};

/// Follows frame pointers from Innermost, never reading outside Stack.
void walkFrames(os::FrameRecord Innermost, os::AddressRange Stack,
                CallPath &Path);

/// A thread's own stack, which the runtime may have left for a spare one.
struct ThreadStack : os::AddressRange {};

/// For a thread that is on the runtime's spare stack, a fiber or a signal
/// stack.
GPUINSTR_SIDE_PATH void walkFromOtherStack(const os::FrameRecord &Innermost,
                                           const os::AddressRange &Stack,
                                           CallPath &Path);

inline void walkFrames(const os::FrameRecord &Innermost,
                       const ThreadStack &Stack, CallPath &Path) {
  const os::AddressRange &Range = Stack;
  walkFrames(Innermost, Range, Path);
  // From any other stack, the walk takes no step.
  if (__builtin_expect(Path.Depth == 1, 0))
    walkFromOtherStack(Innermost, Range, Path);
}

/// A return address that unwindFrames is to give in place of another.
struct FrameSwap {
  uintptr_t Found;
  uintptr_t Given;
};
inline thread_local FrameSwap UnwindingSwap;

/// Slower, but passes through libraries built without frame pointers.
GPUINSTR_SIDE_PATH void unwindFrames(CallPath &Path);

class CallPaths {
public:
  explicit CallPaths(Catalog &Names) : Names(Names) {}

  struct Interned {
    uint32_t Id;
    /// It passes through a library that dlclose may unload.
    bool MayBeUnloaded;
  };
  /// Cuts the path at the first address in no module's code: a caller without
  /// a frame pointer leaves anything in that register.
  Interned intern(const CallPath &Path);

private:
  struct Module {
    os::LoadedModule Loaded;
    /// Null until a path goes through the module.
    format::ModuleRecord *Record = nullptr;
  };

  void refreshModules(std::vector<os::LoadedModule> Loaded);
  uint32_t moduleId(Module &Entry);

  Catalog &Names;
  std::atomic<uint64_t> Generation{0};
  std::mutex Lock;
  std::vector<Module> Modules;
  uint32_t Defined = 0;
};

} // namespace gpuinstr

#endif
