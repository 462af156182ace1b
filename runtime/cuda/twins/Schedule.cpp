#include "cuda/twins/Schedule.h"

namespace gpuinstr::cuda {

// By default the 1st, 4th and 16th launch are taken. The others give the time.
Schedule::Series *Schedule::consider(uint64_t Kernel,
                                     const LaunchRequest &Launch) {
  constexpr size_t FirstShapes = 8;
  constexpr uint32_t UsualSamples = 3;
  Shapes &Known = Kernels[Kernel];
  const uint64_t Threads = Launch.blocks() * Launch.threadsInBlock();
  if (!Known.ByHash.count(Launch.hashOfShape())) {
    if (Known.ByHash.size() >= FirstShapes && Threads / 2 < Known.MostThreads) {
      HasSkippedShapes = true;
      return nullptr;
    }
    Known.MostThreads = std::max(Known.MostThreads, Threads);
  }
  Series &Own = Known.ByHash[Launch.hashOfShape()];
  ++Own.Launches;
  const bool IsDue =
      Samples ? Own.Taken < Samples
              : Own.Taken < UsualSamples && Own.Launches >= 1U << 2 * Own.Taken;
  if (!IsDue || Own.IsRefused)
    return nullptr;
  ++Own.Taken;
  return &Own;
}

uint32_t shiftFor(uint64_t Blocks) {
  constexpr uint64_t FewestBlocks = 64;
  // The hash that chooses the blocks has this many bits.
  constexpr uint32_t LargestShift = 24;
  uint32_t Shift = 0;
  while (Shift < LargestShift && Blocks >> (Shift + 1) >= FewestBlocks)
    ++Shift;
  return Shift;
}

} // namespace gpuinstr::cuda
