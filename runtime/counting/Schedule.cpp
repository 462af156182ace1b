#include "counting/Schedule.h"

#include <algorithm>

namespace gpuinstr {

// By default the 1st, 4th and 16th launch are taken. The others give the time.
Schedule::Series *Schedule::consider(uint64_t Kernel, uint64_t HashOfShape,
                                     uint64_t Threads) {
  constexpr size_t FirstShapes = 8;
  constexpr uint32_t UsualSamples = 3;
  Shapes &Known = Kernels[Kernel];
  if (!Known.ByHash.count(HashOfShape)) {
    if (Known.ByHash.size() >= FirstShapes && Threads / 2 < Known.MostThreads) {
      HasSkippedShapes = true;
      return nullptr;
    }
    Known.MostThreads = std::max(Known.MostThreads, Threads);
  }
  Series &Own = Known.ByHash[HashOfShape];
  ++Own.Launches;
  const bool IsDue =
      Samples ? Own.Taken < Samples
              : Own.Taken < UsualSamples && Own.Launches >= 1U << 2 * Own.Taken;
  if (!IsDue || Own.IsRefused)
    return nullptr;
  ++Own.Taken;
  return &Own;
}

} // namespace gpuinstr
