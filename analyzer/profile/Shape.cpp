#include "profile/Shape.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace gpuinstr {
namespace {

uint64_t roundUp(uint64_t Value, uint64_t Step) {
  return (Value + Step - 1) / Step * Step;
}

} // namespace

uint64_t volume(const Extent &Size) {
  return llvm::SaturatingMultiply(llvm::SaturatingMultiply(Size[0], Size[1]),
                                  Size[2]);
}

Shape Shape::from(const record::Shape &Record) {
  Shape Result;
  Result.Block = Record.Block;
  if (!Record.GridCountsThreads) {
    Result.Grid = Record.Grid;
  } else {
    Result.GlobalSize = Record.Grid;
    if (const std::optional<Extent> &Block = Record.Block)
      Result.Grid = {llvm::divideCeil(Record.Grid[0], (*Block)[0]),
                     llvm::divideCeil(Record.Grid[1], (*Block)[1]),
                     llvm::divideCeil(Record.Grid[2], (*Block)[2])};
  }
  Result.Registers = Record.Registers;
  Result.DynamicSharedBytes = Record.DynamicSharedBytes;
  if (Record.StaticSharedBytes || Record.DynamicSharedBytes)
    Result.SharedBytes = Record.StaticSharedBytes.value_or(0) +
                         Record.DynamicSharedBytes.value_or(0);
  Result.LocalBytesPerThread = Record.LocalBytesPerThread;
  return Result;
}

std::optional<Occupancy> occupancyOf(const Shape &Launch,
                                     const DeviceLimits &Limits) {
  if (!Launch.Grid || !Launch.Block || !Launch.Registers ||
      !Launch.SharedBytes || !Limits.Units || !Limits.WarpSize ||
      volume(*Launch.Block) > Limits.ThreadsPerUnit)
    return std::nullopt;
  const uint64_t Threads = roundUp(volume(*Launch.Block), Limits.WarpSize);
  const uint64_t Warps = Threads / Limits.WarpSize;
  // Registers are divided among a multiprocessor's four partitions (two on
  // compute capability 6.0), and are allocated to a warp in units of 256.
  const uint64_t Parts = Limits.Architecture == 60 ? 2 : 4;
  const uint64_t WarpRegisters =
      roundUp(*Launch.Registers * Limits.WarpSize, 256);
  const uint64_t SharedBytes =
      roundUp(*Launch.SharedBytes + Limits.ReservedSharedBytesPerBlock,
              Limits.Architecture < 80 ? 256 : 128);
  using Limit = Occupancy::Limit;
  const auto [Blocks, LimitedBy] = std::min<std::pair<uint64_t, Limit>>(
      {{Limits.ThreadsPerUnit / Threads, Limit::BlockSize},
       {Limits.BlocksPerUnit, Limit::Blocks},
       {WarpRegisters
            ? Limits.RegistersPerUnit / Parts / WarpRegisters * Parts / Warps
            : UINT64_MAX,
        Limit::Registers},
       {SharedBytes ? Limits.SharedBytesPerUnit / SharedBytes : UINT64_MAX,
        Limit::SharedMemory}});
  if (!Blocks)
    return std::nullopt;
  return Occupancy{
      static_cast<double>(Blocks * Threads) / Limits.ThreadsPerUnit,
      Blocks * Threads == Limits.ThreadsPerUnit ? Limit::None : LimitedBy,
      Blocks,
      static_cast<double>(volume(*Launch.Grid)) /
          static_cast<double>(Blocks * Limits.Units)};
}

const char *limitName(Occupancy::Limit Which) {
  static constexpr std::array<const char *, 5> Names = {
      "", "block size", "block count", "registers", "shared memory"};
  return Names[static_cast<size_t>(Which)];
}

} // namespace gpuinstr
