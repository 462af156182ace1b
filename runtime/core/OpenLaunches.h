// The <<<>>> expressions of a thread that have not reached their stub yet. They
// nest, because a kernel's arguments are evaluated in between.
#ifndef GPUINSTR_RUNTIME_CORE_OPENLAUNCHES_H
#define GPUINSTR_RUNTIME_CORE_OPENLAUNCHES_H

#include "contract/probe.h"
#include "core/Os.h"

#include <array>

namespace gpuinstr {

struct OpenLaunch {
  /// The rewritten code reads this, and closes only a launch that is still
  /// open.
  gpuinstr_u64 IsOpen = 0;
  const char *Site = nullptr;
  /// The user's frame, which lives until the expression ends.
  os::FrameRecord Origin{};
};

class OpenLaunches {
public:
  const gpuinstr_u64 *open(const char *Site, const os::FrameRecord &Origin) {
    // Past the limit the oldest gives way, which longjmp may have left.
    OpenLaunch &New = Ring[++Innermost % Ring.size()];
    New.IsOpen = 1;
    New.Site = Site;
    // Word by word: a wide read of the frame, just pushed, would stall.
    New.Origin.Caller = Origin.Caller;
    New.Origin.ReturnAddress = *opaque(&Origin.ReturnAddress);
    return &New.IsOpen;
  }

  /// Closes the innermost launch, if any. The result lasts until the next open.
  const OpenLaunch *take() {
    OpenLaunch &Last = Ring[Innermost % Ring.size()];
    if (!Last.IsOpen)
      return nullptr;
    Last.IsOpen = 0;
    --Innermost;
    return &Last;
  }

  /// Closes this one, and any inside it. Null if it is another thread's.
  const OpenLaunch *take(const gpuinstr_u64 *Opened) {
    const OpenLaunch *Next = take();
    while (Next && &Next->IsOpen != Opened)
      Next = take();
    return Next;
  }

  bool anyOpen() const { return Ring[Innermost % Ring.size()].IsOpen; }
  bool wasEverUsed() const { return Ring.front().Site != nullptr; }

private:
  size_t Innermost = SIZE_MAX;
  std::array<OpenLaunch, 32> Ring;
};

} // namespace gpuinstr

#endif
