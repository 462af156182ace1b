#include "opencl/twins/Plan.h"

#include <algorithm>

namespace gpuinstr::opencl {

std::optional<LaunchPlan> planLaunch(const KernelTwin &Kernel, LaunchSize Size,
                                     bool IsAnyGroupCheap) {
  constexpr uint64_t UsualWords = 1 << 20;
  constexpr uint64_t MostWords = 1 << 23;
  // The hash that chooses the groups has 32 bits.
  constexpr uint32_t LargestShift = 30;
  const uint64_t Groups = divideUp(Size.Items, Size.GroupItems);
  const uint64_t GroupWords = rowsOf(Kernel) * Size.GroupItems;
  if (GroupWords > MostWords)
    return std::nullopt;
  const uint64_t Wanted = std::clamp<uint64_t>(
      UsualWords / GroupWords, 1,
      IsAnyGroupCheap ? 128 : std::clamp<uint64_t>(Groups / 16, 8, 64));
  uint32_t Shift = 0;
  while (Shift < LargestShift && Groups >> Shift > Wanted)
    ++Shift;
  const auto LogsStart =
      static_cast<uint32_t>(SumsStart + 2 * Kernel.Counters.size() * SumCopies);
  const uint64_t Sampled =
      std::min(divideUp(Groups, uint64_t{1} << Shift), Wanted + 1);
  return LaunchPlan{
      Shift, 0, static_cast<uint32_t>(Size.IsGroupKnown ? Size.GroupItems : 0),
      LogsStart,
      static_cast<uint32_t>(LogsStart + (EdgeLogs + Sampled) * GroupWords)};
}

} // namespace gpuinstr::opencl
