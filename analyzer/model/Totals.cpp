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

uint64_t wholeNumber(double Value) {
  return Value > 0 ? static_cast<uint64_t>(std::min(Value + 0.5, 1e18)) : 0;
}

uint64_t volume(const Extent &Size) {
  return llvm::SaturatingMultiply(llvm::SaturatingMultiply(Size[0], Size[1]),
                                  Size[2]);
}

void CounterValues::add(const CounterValues &More) {
  Unit = More.Unit;
  Min = Samples ? std::min(Min, More.Min) : More.Min;
  Max = Samples ? std::max(Max, More.Max) : More.Max;
  Samples += More.Samples;
  Sum += More.Sum;
}

void Counters::add(const Counters &More) {
  for (const auto &[Name, Values] : More.Whole)
    Whole[Name].add(Values);
  for (const auto &[Where, Line] : More.Lines)
    for (const auto &[Name, Sum] : Line)
      Lines[Where][Name] += Sum;
}

std::optional<double> Counters::mean(std::string_view Name) const {
  const auto Found = Whole.find(Name);
  return Found == Whole.end() ? std::nullopt
                              : std::optional(Found->second.mean());
}

double Counters::mean(const Sums &Line, std::string_view Name) const {
  const auto Part = Line.find(Name);
  const auto All = Whole.find(Name);
  if (Part == Line.end() || All == Whole.end())
    return 0;
  return Part->second / std::max<double>(All->second.Samples, 1);
}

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
  Profiled += More.Profiled;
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
  PageableBytes += More.PageableBytes;
  PageableNs += More.PageableNs;
  merge(QueuedNs, More.QueuedNs, sum);
  for (const auto &[Kind, Ns] : More.DeviceNsByKind)
    DeviceNsByKind[Kind] += Ns;
  for (const auto &[Launch, Part] : More.Launches) {
    LaunchTotals &Own = Launches[Launch];
    Own.Count += Part.Count;
    Own.DeviceNs += Part.DeviceNs;
  }
  Counted.add(More.Counted);
  StagedBytes += More.StagedBytes;
  StagedNs += More.StagedNs;
  merge(MpiNs, More.MpiNs, sum);
  for (const auto &[Peer, Part] : More.Sent)
    Sent[Peer].add(Part);
  for (const auto &[Peer, Part] : More.Received)
    Received[Peer].add(Part);
  HasHostBuffer |= More.HasHostBuffer;
  HasDeviceBuffer |= More.HasDeviceBuffer;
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

const Shape *Totals::commonestShape() const {
  const auto Rank = [](const auto &Entry) {
    return std::pair(Entry.first.Block || Entry.first.GlobalSize,
                     Entry.second.Count);
  };
  const auto Found = std::max_element(
      Launches.begin(), Launches.end(),
      [&](const auto &A, const auto &B) { return Rank(A) < Rank(B); });
  return Found == Launches.end() ? nullptr : &Found->first;
}

} // namespace gpuinstr
