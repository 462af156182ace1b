#include "cuda/twins/Tables.h"

#include "contract/Twins.h"

#include <utility>

namespace gpuinstr::cuda {

constexpr size_t ArenaWords = 2 * size_t{twins::MostCounters};
constexpr size_t ArenaBytes = ArenaWords * sizeof(uint64_t);

Tables::Arena Tables::makeArena() {
  Arena New;
  void *Pages = os::mapZeros(ArenaBytes);
  if (Pages && !Api.MemAlloc(&New.Tables, ArenaBytes * twins::TableCopies) &&
      !Api.MemHostRegister(Pages, ArenaBytes, CU_MEMHOSTREGISTER_DEVICEMAP) &&
      !Api.MemHostGetDevicePointer(&New.Results, Pages, 0)) {
    New.Words = static_cast<uint64_t *>(Pages);
    return New;
  }
  if (New.Tables)
    Api.MemFree(New.Tables);
  LacksMemory = true;
  return {};
}

std::optional<Tables::Room> Tables::take(CUcontext Context, uint32_t Counters) {
  const auto [Entry, IsNew] = Arenas.try_emplace(Api.idOf(Context));
  Arena &Own = Entry->second;
  if (IsNew)
    Own = makeArena();
  const size_t Start = Own.UsedWords;
  if (!Own.Words || Start + 1 + Counters > ArenaWords)
    return std::nullopt;
  Own.UsedWords += 1 + Counters;
  ++Own.Rooms;
  Own.Words[Start] = 0;
  const size_t Offset =
      Own.UsedCounters * twins::TableCopies * sizeof(uint64_t);
  Own.UsedCounters += Counters;
  return Room{Own.Tables + Offset, Own.Results + Start * sizeof(uint64_t),
              Own.Words + Start, &Own, Own.UsedCounters <= Own.ClearCounters};
}

void Tables::giveBack(const Room &Own) {
  Arena &Whole = *Own.Within;
  if (--Whole.Rooms)
    return;
  if (!std::exchange(Whole.HasCancelled, false))
    Whole.ClearCounters = std::max(Whole.ClearCounters, Whole.UsedCounters);
  Whole.UsedWords = Whole.UsedCounters = 0;
}

void Tables::cancel(const Room &Own) {
  Own.Within->HasCancelled = true;
  giveBack(Own);
}

} // namespace gpuinstr::cuda
