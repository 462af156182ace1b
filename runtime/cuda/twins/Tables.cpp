#include "cuda/twins/Tables.h"

#include "contract/Twins.h"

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
  const size_t Offset = Start * sizeof(uint64_t);
  return Room{Own.Tables + Offset * twins::TableCopies, Own.Results + Offset,
              Own.Words + Start, &Own};
}

void Tables::giveBack(const Room &Own) {
  if (--Own.Within->Rooms == 0)
    Own.Within->UsedWords = 0;
}

} // namespace gpuinstr::cuda
