#include "core/Unwinder.h"

#include "core/Hash.h"

#include <algorithm>

namespace gpuinstr {

// It reads other functions' frames, which sanitizers guard.
__attribute__((no_sanitize("address", "thread"))) std::optional<size_t>
Unwinder::followRules(uint64_t Unloads, os::AddressRange StopAt) {
  const auto *Own =
      static_cast<const os::FrameRecord *>(__builtin_frame_address(0));
  uintptr_t Address = Own->ReturnAddress;
  auto FramePointer = reinterpret_cast<uintptr_t>(Own->Caller);
  auto StackPointer = reinterpret_cast<uintptr_t>(Own + 1);
  size_t Depth = 0;
  while (Address && Depth < Addresses.size() && !StopAt.holds(Address)) {
    Addresses[Depth++] = Address;
    const os::FrameRule Rule = Rules.get(sumHash(Address, Unloads), [Address] {
      return os::frameRuleAt(Address);
    });
    if (Rule.From == os::FrameRule::Complex)
      return std::nullopt;
    if (Rule.From == os::FrameRule::Outermost)
      break;
    StackPointer =
        Rule.Offset + (Rule.From == os::FrameRule::FramePointer ? FramePointer
                                                                : StackPointer);
    if (Rule.SavedFramePointer)
      FramePointer =
          *reinterpret_cast<uintptr_t *>(StackPointer + Rule.SavedFramePointer);
    Address = reinterpret_cast<uintptr_t *>(StackPointer)[-1];
  }
  return Depth;
}

void Unwinder::unwind(CallPath &Path, os::AddressRange StopAt) {
  // A library that is loaded later may take an unloaded one's addresses.
  const uint64_t Unloads = os::modulesUnloaded();
  uintptr_t *const First = Addresses.data();
  if (const std::optional<size_t> Depth = followRules(Unloads, StopAt)) {
    Path.Depth = *Depth;
  } else {
    uintptr_t *const End = First + os::unwindStack(First, Addresses.size());
    std::transform(First, End, First, withoutSignature);
    Path.Depth =
        std::find_if(First, End, [&](uintptr_t A) { return StopAt.holds(A); }) -
        First;
  }
  if (const FrameSwap Swap = UnwindingSwap; Swap.Found)
    std::replace(First, First + Path.Depth, Swap.Found, Swap.Given);
  Path.Unwound = First;
  Path.Hash = hashBytes(First, Path.Depth * sizeof *First, Unloads);
}

} // namespace gpuinstr
