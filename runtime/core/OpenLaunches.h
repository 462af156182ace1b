// The <<<>>> expressions that a thread is in the middle of. They nest, because
// a kernel's arguments are evaluated between its site and its stub.
#ifndef GPUINSTR_RUNTIME_CORE_OPENLAUNCHES_H
#define GPUINSTR_RUNTIME_CORE_OPENLAUNCHES_H

#include "core/Os.h"

#include <algorithm>
#include <array>

namespace gpuinstr {

struct OpenLaunch {
  uint64_t Token = 0;
  const char *Site = nullptr;
  /// The user's frame, which lives until the expression ends.
  os::FrameRecord Origin{};
  /// A probed stub has taken it.
  bool Claimed = false;
  /// The vendor's library reported a launch from a stub with no probe.
  bool CountedElsewhere = false;
};

class OpenLaunches {
public:
  uint64_t open(const char *Site, const os::FrameRecord &Origin) {
    // Room is made at the expense of the oldest, which longjmp may have left.
    if (Count == Stack.size())
      dropOldest();
    // Word by word: a wide read of the frame, just pushed, would stall.
    OpenLaunch &New = Stack[Count++];
    New.Origin.Caller = Origin.Caller;
    New.Token = ++LastToken;
    New.Site = Site;
    New.Origin.ReturnAddress =
        __atomic_load_n(&Origin.ReturnAddress, __ATOMIC_RELAXED);
    New.Claimed = New.CountedElsewhere = false;
    return LastToken;
  }

  bool wasEverUsed() const { return LastToken != 0; }

  OpenLaunch *innermostUnclaimed() {
    for (size_t I = Count; I-- > 0;)
      if (!Stack[I].Claimed)
        return &Stack[I];
    return nullptr;
  }

  /// The result lasts until the next is opened.
  const OpenLaunch *close(uint64_t Token) {
    for (size_t I = Count; I-- > 0;)
      if (Stack[I].Token == Token) {
        Count = I;
        return &Stack[I];
      }
    return nullptr;
  }

private:
  GPUINSTR_SLOW_PATH void dropOldest() {
    std::move(Stack.begin() + 1, Stack.end(), Stack.begin());
    --Count;
  }

  size_t Count = 0;
  uint64_t LastToken = 0;
  std::array<OpenLaunch, 32> Stack;
};

} // namespace gpuinstr

#endif
