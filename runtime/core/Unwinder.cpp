#include "core/Unwinder.h"

#include "core/Hash.h"

#include <algorithm>

namespace gpuinstr {

// It reads other functions' frames, which sanitizers guard.
__attribute__((no_sanitize("address", "thread"))) std::optional<size_t>
Unwinder::followRules(const uintptr_t *Frame, uint64_t Unloads,
                      os::AddressRange StopAt) {
  // Most functions keep other data in that register, so it is read only when a
  // rule needs it.
  const uintptr_t *SavedFramePointer = Frame;
  auto StackPointer = reinterpret_cast<uintptr_t>(Frame + 2);
  uintptr_t Address = Frame[1];
  Known.noteRead(Frame, Frame + 1, Address);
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
    if (Rule.From != os::FrameRule::StackPointer) {
      StackPointer = *SavedFramePointer;
      Known.noteRead(Frame, SavedFramePointer, StackPointer);
    }
    if (Rule.From == os::FrameRule::Realigned) {
      SavedFramePointer = reinterpret_cast<uintptr_t *>(StackPointer);
      const auto *Stored =
          reinterpret_cast<uintptr_t *>(StackPointer + Rule.Offset);
      StackPointer = *Stored;
      Known.noteRead(Frame, Stored, StackPointer);
    } else {
      StackPointer += Rule.Offset;
    }
    if (Rule.SavedFramePointer)
      SavedFramePointer =
          reinterpret_cast<uintptr_t *>(StackPointer + Rule.SavedFramePointer);
    const uintptr_t *Return = reinterpret_cast<uintptr_t *>(StackPointer) - 1;
    Address = *Return;
    Known.noteRead(Frame, Return, Address);
  }
  return Depth;
}

void Unwinder::unwind(CallPath &Path, os::AddressRange StopAt, uint64_t Hint) {
  // A library that is loaded later may take an unloaded one's addresses.
  const uint64_t Unloads = os::modulesUnloaded();
  const auto *Frame =
      static_cast<const uintptr_t *>(__builtin_frame_address(0));
  const FrameSwap Swap = UnwindingSwap;
  uint64_t Key = sumHash(reinterpret_cast<uintptr_t>(Frame), Unloads,
                         StopAt.Begin, Hint, Swap.Found, Swap.Given);
  if (const KnownStacks::Callers Same = Known.find(Key, Frame);
      Same.Addresses) {
    Path.Unwound = Same.Addresses;
    Path.Depth = Same.Depth;
    Path.Hash = Same.Hash;
    return;
  }
  uintptr_t *const First = Addresses.data();
  const std::optional<size_t> Depth = followRules(Frame, Unloads, StopAt);
  if (Depth) {
    Path.Depth = *Depth;
  } else {
    uintptr_t *const End = First + os::unwindStack(First, Addresses.size());
    std::transform(First, End, First, withoutSignature);
    Path.Depth =
        std::find_if(First, End, [&](uintptr_t A) { return StopAt.holds(A); }) -
        First;
  }
  if (Swap.Found)
    std::replace(First, First + Path.Depth, Swap.Found, Swap.Given);
  Path.Unwound = First;
  Path.Hash = hashBytes(First, Path.Depth * sizeof *First, Unloads);
  if (Depth)
    Known.add(Key, {First, Path.Depth, Path.Hash});
}

} // namespace gpuinstr
