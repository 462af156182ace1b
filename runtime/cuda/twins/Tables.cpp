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
  const size_t Start = Own.UsedCounters;
  if (!Own.Words || Start + Counters > ArenaWords)
    return std::nullopt;
  Own.UsedCounters += Counters;
  ++Own.Rooms;
  std::fill_n(Own.Words + Start, Counters, 0);
  const size_t Offset = Start * sizeof(uint64_t);
  return Room{Own.Tables + Offset * twins::TableCopies,
              Own.Results + Offset,
              Own.Words + Start,
              Counters,
              &Own,
              Own.UsedCounters <= Own.ClearCounters};
}

std::vector<uint64_t> Tables::Room::counts() const {
  std::vector<uint64_t> Counts;
  for (uint32_t Index = 0; Index < Counters; ++Index) {
    const uint64_t Word = __atomic_load_n(Words + Index, __ATOMIC_ACQUIRE);
    if (!Word)
      return {};
    Counts.push_back(Word - 1);
  }
  return Counts;
}

void Tables::giveBack(const Room &Own) {
  Arena &Whole = *Own.Within;
  if (--Whole.Rooms)
    return;
  if (!std::exchange(Whole.HasCancelled, false))
    Whole.ClearCounters = std::max(Whole.ClearCounters, Whole.UsedCounters);
  Whole.UsedCounters = 0;
}

void Tables::cancel(const Room &Own) {
  Own.Within->HasCancelled = true;
  giveBack(Own);
}

} // namespace gpuinstr::cuda
