#include "model/Totals.h"

#include "llvm/Support/MathExtras.h"

namespace gpuinstr {
namespace {

template <typename Combine> void merge(Count &Into, Count More, Combine With) {
  if (More)
    Into = Into ? With(*Into, *More) : *More;
}

uint64_t sum(uint64_t A, uint64_t B) { return llvm::SaturatingAdd(A, B); }

Count known(uint32_t Value) {
  return Value == format::UnknownCount ? std::nullopt : Count(Value);
}

} // namespace

void Durations::add(const Durations &More) {
  merge(Sum, More.Sum, sum);
  merge(Min, More.Min, [](uint64_t A, uint64_t B) { return std::min(A, B); });
  merge(Max, More.Max, [](uint64_t A, uint64_t B) { return std::max(A, B); });
}

Shape Shape::from(const format::ShapeRecord &Record) {
  Shape Result;
  if (Record.Id == 0)
    return Result;
  if (std::count(Record.Block.begin(), Record.Block.end(), 0) == 0)
    Result.Block = Record.Block;
  if (!Record.GridCountsThreads) {
    Result.Grid = Record.Grid;
  } else {
    Result.GlobalSize = Record.Grid;
    if (Result.Block)
      Result.Grid = {llvm::divideCeil(Record.Grid[0], Record.Block[0]),
                     llvm::divideCeil(Record.Grid[1], Record.Block[1]),
                     llvm::divideCeil(Record.Grid[2], Record.Block[2])};
  }
  Result.Registers = known(Record.Registers);
  Result.SharedBytes = known(Record.StaticSharedBytes);
  Result.DynamicSharedBytes = known(Record.DynamicSharedBytes);
  merge(Result.SharedBytes, Result.DynamicSharedBytes, sum);
  Result.LocalBytesPerThread = known(Record.LocalBytesPerThread);
  return Result;
}

void Totals::add(const Totals &More) {
  Calls += More.Calls;
  Failed += More.Failed;
  Captured += More.Captured;
  Timed += More.Timed;
  Untimed += More.Untimed;
  if (More.LastError)
    LastError = More.LastError;
  Host.add(More.Host);
  HostIsEstimate |= More.HostIsEstimate;
  Device.add(More.Device);
  Inferred += More.Inferred;
  DeviceIsEstimate |= More.DeviceIsEstimate;
  merge(Bytes, More.Bytes, sum);
  TimedBytes += More.TimedBytes;
  TimedBytesNs += More.TimedBytesNs;
  for (const auto &[Kind, Ns] : More.DeviceNsByKind)
    DeviceNsByKind[Kind] += Ns;
  for (const auto &[Launch, Times] : More.Launches)
    Launches[Launch] += Times;
  if (More.Memory) {
    HeldMemory &Held = Memory ? *Memory : Memory.emplace();
    Held.BytesAtPeak += More.Memory->BytesAtPeak;
    Held.UnfreedBytes += More.Memory->UnfreedBytes;
    Held.Managed.add(More.Memory->Managed);
  }
}

std::optional<double> Totals::bandwidth() const {
  if (!TimedBytes || !TimedBytesNs)
    return std::nullopt;
  return static_cast<double>(TimedBytes) / static_cast<double>(TimedBytesNs);
}

} // namespace gpuinstr
