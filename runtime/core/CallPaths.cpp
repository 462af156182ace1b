#include "core/CallPaths.h"

#include "core/Hash.h"

#include <algorithm>

namespace gpuinstr {
namespace {

/// On aarch64 a function may sign its return address before it saves it. The
/// signature lies in the upper bits, and differs with the stack pointer.
uintptr_t withoutSignature(uintptr_t ReturnAddress) {
#ifdef __aarch64__
  // xpaclri, in the form that a processor which cannot sign passes over.
  __asm__("mov x30, %0; hint 7; mov %0, x30" : "+r"(ReturnAddress) : : "x30");
#endif
  return ReturnAddress;
}

} // namespace

// The walk reads other functions' frames, which sanitizers guard.
__attribute__((no_sanitize("address", "thread"))) void
walkFrames(os::FrameRecord Innermost, os::AddressRange Stack, CallPath &Path) {
  size_t Depth = 1;
  uint64_t Hash = Path.Addresses[0] = withoutSignature(Innermost.ReturnAddress);
  auto Floor = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  // On a fibre or a signal stack nothing is known to be mapped.
  const bool IsOnStack = Floor >= Stack.Begin && Floor < Stack.End;
  for (const os::FrameRecord *Frame = Innermost.Caller;
       IsOnStack && Depth < CallPath::Deepest; Frame = Frame->Caller) {
    const auto At = reinterpret_cast<uintptr_t>(Frame);
    if (At <= Floor || At > Stack.End - sizeof *Frame ||
        At % alignof(os::FrameRecord) != 0)
      break;
    Hash = chainHash(Hash, Path.Addresses[Depth++] =
                               withoutSignature(Frame->ReturnAddress));
    Floor = At;
  }
  Path.Depth = Depth;
  Path.Hash = Hash;
}

void unwindFrames(CallPath &Path) {
  Path.Depth = os::unwindStack(Path.Addresses.data(), CallPath::Deepest);
  for (size_t I = 0; I < Path.Depth; ++I)
    Path.Addresses[I] = withoutSignature(Path.Addresses[I]);
  std::replace(Path.Addresses.begin(), Path.Addresses.begin() + Path.Depth,
               UnwindingSwap.Found, UnwindingSwap.Given);
  // No site tells apart libraries that were loaded in turn at one address.
  Path.Hash = hashBytes(Path.Addresses.data(), Path.Depth * sizeof(uintptr_t),
                        os::moduleGeneration());
}

uint32_t CallPaths::intern(const CallPath &Path) {
  // Ask the loader before locking: a library's constructor may hit a probe.
  const uint64_t Current = os::moduleGeneration();
  std::vector<os::LoadedModule> Loaded;
  if (Current != Generation)
    Loaded = os::loadedModules();

  const std::lock_guard Guard(Lock);
  if (Current > Generation) {
    refreshModules(std::move(Loaded));
    Generation = Current;
  }
  std::array<uint64_t, CallPath::Deepest> Frames{};
  size_t Count = 0;
  for (; Count < Path.Depth; ++Count) {
    const uintptr_t Address = Path.Addresses[Count];
    const auto Owner =
        std::find_if(Modules.begin(), Modules.end(), [&](const Module &M) {
          return Address > M.Loaded.Code.Begin && Address <= M.Loaded.Code.End;
        });
    const uint32_t Id = Owner == Modules.end() ? 0 : moduleId(*Owner);
    if (!Id)
      break;
    Frames[Count] = format::makeFrame(Id, Address - Owner->Loaded.LoadBias);
  }
  return Names.path(Frames.data(), Count);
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
  constexpr uint32_t LargestId = (1 << (64 - format::FrameAddressBits)) - 1;
  if (!Entry.Record && Defined < LargestId) {
    ++Defined;
    const os::LoadedModule &Loaded = Entry.Loaded;
    const os::FileVersion File = os::fileVersion(Loaded.Path);
    Entry.Record = Names.define(format::ModuleRecord{
        0, Names.string(Loaded.Path), Loaded.LoadBias, os::monotonicNs(), 0,
        File.Size, File.ModifiedNs,
        Loaded.BuildId.empty() ? 0 : Names.string(Loaded.BuildId), 0});
  }
  return Entry.Record ? Entry.Record->Id : 0;
}

} // namespace gpuinstr
