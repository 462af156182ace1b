#include "core/CallPaths.h"

#include "core/Hash.h"

#include <algorithm>

namespace gpuinstr {
namespace {

/// Follows frame pointers while IsReadable(address) holds. The walk reads other
/// functions' frames, which sanitizers guard.
template <typename Test>
__attribute__((always_inline, no_sanitize("address", "thread"))) inline void
walkWhile(const os::FrameRecord &Innermost, uintptr_t Floor, CallPath &Path,
          Test IsReadable) {
  size_t Depth = 1;
  uint64_t Hash = Path.Addresses[0] = withoutSignature(Innermost.ReturnAddress);
  for (const os::FrameRecord *Frame = Innermost.Caller;
       Depth < CallPath::Deepest; Frame = Frame->Caller) {
    const auto At = reinterpret_cast<uintptr_t>(Frame);
    if (At <= Floor || At % alignof(os::FrameRecord) != 0 || !IsReadable(At))
      break;
    Hash = chainHash(Hash, Path.Addresses[Depth++] =
                               withoutSignature(Frame->ReturnAddress));
    Floor = At;
  }
  Path.Depth = Depth;
  Path.Hash = Hash;
}

/// Nothing tells where a fiber's stack ends, so the kernel is asked about each
/// page before the walk reads it.
__attribute__((no_sanitize("address", "thread"))) void
walkUnknownStack(const os::FrameRecord &Innermost, CallPath &Path) {
  constexpr uintptr_t SmallestPage = 4096;
  // A pointer that is further away is more likely data than a caller's frame.
  constexpr uintptr_t LargestFrame = 1 << 20;
  const auto Floor = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  uintptr_t LastReadable = Floor | (SmallestPage - 1);
  walkWhile(Innermost, Floor, Path, [&](uintptr_t At) {
    if (At > LastReadable + LargestFrame)
      return false;
    for (const uintptr_t Word : {At, At + sizeof(uintptr_t)}) {
      if (Word > LastReadable && !os::isReadable(Word))
        return false;
      LastReadable = std::max(LastReadable, Word | (SmallestPage - 1));
    }
    return true;
  });
}

} // namespace

__attribute__((no_sanitize("address", "thread"))) void
walkFrames(os::FrameRecord Innermost, os::AddressRange Stack, CallPath &Path) {
  const auto Floor = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  const uintptr_t Last =
      Stack.holds(Floor) ? Stack.End - sizeof(os::FrameRecord) : 0;
  walkWhile(Innermost, Floor, Path,
            [Last](uintptr_t At) { return At <= Last; });
}

void walkFromOtherStack(const os::FrameRecord &Innermost,
                        const os::AddressRange &Stack, CallPath &Path) {
  if (Stack.holds(os::stackPointer()))
    return;
  os::runOnProgramStack([&] {
    if (Stack.holds(os::stackPointer()))
      walkFrames(Innermost, Stack, Path);
    else
      walkUnknownStack(Innermost, Path);
  });
}

CallPaths::Interned CallPaths::intern(const CallPath &Path) {
  // Ask the loader before locking: a library's constructor may hit a probe.
  const uint64_t Current = os::moduleGeneration();
  std::vector<os::LoadedModule> Loaded;
  if (Current != Generation)
    Loaded = os::loadedModules();
  const std::vector<uint64_t> *Script =
      Path.Script ? &Path.Script->recorded(*this) : nullptr;

  const std::lock_guard Guard(Lock);
  if (Current > Generation) {
    refreshModules(std::move(Loaded));
    Generation = Current;
  }
  std::vector<uint64_t> Frames;
  bool MayBeUnloaded = false;
  for (size_t I = 0; I < Path.Depth; ++I) {
    const uintptr_t Address =
        Path.Unwound ? Path.Unwound[I] : Path.Addresses[I];
    const auto Owner =
        std::find_if(Modules.begin(), Modules.end(), [&](const Module &M) {
          return Address > M.Loaded.Code.Begin && Address <= M.Loaded.Code.End;
        });
    const uint32_t Id = Owner == Modules.end() ? 0 : moduleId(*Owner);
    if (!Id)
      break;
    Frames.push_back(format::makeFrame(Id, Address - Owner->Loaded.LoadBias));
    MayBeUnloaded |= !Owner->Loaded.IsPermanent;
  }
  if (Script)
    Frames.insert(Frames.end(), Script->begin(), Script->end());
  return {Names.path(Frames.data(), Frames.size()), MayBeUnloaded};
}

uint64_t CallPaths::scriptFrame(const std::string &File,
                                std::string_view Function, uint32_t Line) {
  const std::lock_guard Guard(Lock);
  uint32_t &Id = ScriptsByPath[File];
  if (!Id)
    if (const auto *Record = define({File, {}, 0, {}}, format::IsScript))
      Id = Record->Id;
  return Id ? format::makeFrame(
                  Id, format::scriptAddress(Names.string(Function), Line))
            : 0;
}

void CallPaths::refreshModules(std::vector<os::LoadedModule> Loaded) {
  std::vector<Module> Current;
  for (os::LoadedModule &Now : Loaded) {
    const auto Known =
        std::find_if(Modules.begin(), Modules.end(), [&](const Module &M) {
          return M.Loaded.LoadBias == Now.LoadBias &&
                 M.Loaded.BuildId == Now.BuildId &&
                 (!Now.BuildId.empty() || M.Loaded.Path == Now.Path);
        });
    if (Known == Modules.end()) {
      Current.push_back({std::move(Now)});
    } else {
      Current.push_back(*Known);
      Known->Record = nullptr;
    }
  }
  for (const Module &Gone : Modules)
    if (Gone.Record)
      Gone.Record->GoneNs = os::monotonicNs();
  Modules = std::move(Current);
}

uint32_t CallPaths::moduleId(Module &Entry) {
  if (!Entry.Record)
    Entry.Record = define(Entry.Loaded, 0);
  return Entry.Record ? Entry.Record->Id : 0;
}

format::ModuleRecord *CallPaths::define(const os::LoadedModule &Loaded,
                                        uint32_t Flags) {
  constexpr uint32_t LargestId = (1 << (64 - format::FrameAddressBits)) - 1;
  if (Defined == LargestId)
    return nullptr;
  ++Defined;
  const os::FileVersion File = os::fileVersion(Loaded.Path);
  return Names.define(format::ModuleRecord{
      0, Names.string(Loaded.Path), Loaded.LoadBias, os::monotonicNs(), 0,
      File.Size, File.ModifiedNs,
      Loaded.BuildId.empty() ? 0 : Names.string(Loaded.BuildId), Flags});
}

} // namespace gpuinstr
