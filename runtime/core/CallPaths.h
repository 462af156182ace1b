// Takes call paths, and stores them by module so that they outlive the process.
#ifndef GPUINSTR_RUNTIME_CORE_CALLPATHS_H
#define GPUINSTR_RUNTIME_CORE_CALLPATHS_H

#include "core/Catalog.h"

namespace gpuinstr {

class CallPaths;

/// The frames of an interpreted language, around the native ones.
class ScriptFrames {
public:
  /// As they are recorded. This is slow, and is needed only for a new path.
  virtual const std::vector<uint64_t> &recorded(CallPaths &Paths) = 0;

protected:
  ~ScriptFrames() = default;
};

/// Return addresses, innermost first.
struct CallPath {
  static constexpr size_t Deepest = 64;
  /// Frameworks put many frames between a program's call and the GPU's.
  static constexpr size_t DeepestUnwound = 160;

  std::array<uintptr_t, Deepest> Addresses;
  size_t Depth = 0;
  uint64_t Hash = 0;
  /// If it is set, the addresses are here instead.
  const uintptr_t *Unwound = nullptr;
  ScriptFrames *Script = nullptr;
};

/// On aarch64 a function may sign its return address before it saves it. The
/// signature lies in the upper bits, and differs with the stack pointer.
inline uintptr_t withoutSignature(uintptr_t ReturnAddress) {
#ifdef __aarch64__
  // xpaclri, in the form that a processor which cannot sign passes over.
  __asm__("mov x30, %0; hint 7; mov %0, x30" : "+r"(ReturnAddress) : : "x30");
#endif
  return ReturnAddress;
}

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
  /// A Python frame, as it is recorded; 0 if there is no room for its file.
  uint64_t scriptFrame(const std::string &File, std::string_view Function,
                       uint32_t Line);

private:
  struct Module {
    os::LoadedModule Loaded;
    /// Null until a path goes through the module.
    format::ModuleRecord *Record = nullptr;
  };

  void refreshModules(std::vector<os::LoadedModule> Loaded);
  uint32_t moduleId(Module &Entry);
  format::ModuleRecord *define(const os::LoadedModule &Loaded, uint32_t Flags);

  Catalog &Names;
  std::atomic<uint64_t> Generation{0};
  std::mutex Lock;
  std::vector<Module> Modules;
  std::unordered_map<std::string, uint32_t> ScriptsByPath;
  uint32_t Defined = 0;
};

} // namespace gpuinstr

#endif
