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
  uint64_t open(OpenLaunch Launch) {
    // Room is made at the expense of the oldest, which longjmp may have left.
    if (Count == Stack.size()) {
      std::move(Stack.begin() + 1, Stack.end(), Stack.begin());
      --Count;
    }
    Launch.Token = ++LastToken;
    Stack[Count++] = Launch;
    return LastToken;
  }

  OpenLaunch *innermostUnclaimed() {
    for (size_t I = Count; I-- > 0;)
      if (!Stack[I].Claimed)
        return &Stack[I];
    return nullptr;
  }

  std::optional<OpenLaunch> close(uint64_t Token) {
    for (size_t I = Count; I-- > 0;)
      if (Stack[I].Token == Token) {
        Count = I;
        return Stack[I];
      }
    return std::nullopt;
  }

private:
  std::array<OpenLaunch, 32> Stack;
  size_t Count = 0;
  uint64_t LastToken = 0;
};

} // namespace gpuinstr

#endif
