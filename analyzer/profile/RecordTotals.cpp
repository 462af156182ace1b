#include "profile/RecordTotals.h"

#include "profile/Figures.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {

uint64_t scaled(uint64_t Part, uint64_t To, uint64_t Of) {
  const __uint128_t Result =
      static_cast<__uint128_t>(Part) * To / std::max<uint64_t>(Of, 1);
  return static_cast<uint64_t>(std::min<__uint128_t>(Result, UINT64_MAX));
}

Totals callTotals(const record::CallTotals &Record,
                  const record::Operation &Operation) {
  Totals Sum;
  Sum.Calls = minus(Record.Calls, Record.Captured);
  Sum.Failed = Record.Failed;
  Sum.Captured = Record.Captured;
  if (Record.Failed)
    Sum.LastError = Record.LastError;
  if (const auto &Host = Record.Host) {
    Sum.HostIsEstimate = Operation.SamplesHostTime;
    Sum.HostNs = Sum.HostIsEstimate
                     ? scaled(Host->SumNs, Record.Calls, Record.HostWeight)
                     : Host->SumNs;
    Sum.HostMinNs = Host->MinNs;
    Sum.HostMaxNs = Host->MaxNs;
  }
  Sum.HostTimes = Record.Each;
  if (Operation.KnowsBytes)
    Sum.Bytes = Record.Bytes;
  if (Operation.Kind == GPUINSTR_KIND_MPI)
    Sum.MpiNs = Sum.HostNs.value_or(0);
  Sum.HasHostBuffer = Operation.BufferOnHost;
  Sum.HasDeviceBuffer = Operation.BufferOnDevice;
  return Sum;
}

Totals workTotals(const record::WorkTotals &Record, const Shape &Launch) {
  Totals Sum;
  Sum.Calls = Record.Timed + Record.Untimed;
  Sum.Timed = Record.Timed;
  (Record.IsProfiled ? Sum.Profiled : Sum.Untimed) = Record.Untimed;
  Sum.QueuedNs = unlessZero(Record.QueuedNs);
  if (const auto &Times = Record.OnDevice) {
    Sum.DeviceNs = Sum.DeviceNsByKind[Record.Kind] = Times->SumNs;
    Sum.DeviceMinNs = Times->MinNs;
    Sum.DeviceMaxNs = Times->MaxNs;
  }
  Sum.DeviceTimes = Record.Each;
  for (const auto &[Bucket, Times] : llvm::enumerate(Record.Durations))
    if (Times)
      Sum.DeviceHistogram[Bucket] = Times;
  if (Record.Kind == GPUINSTR_KIND_KERNEL) {
    Sum.Launches[Launch] = {Sum.Calls, Sum.DeviceNs.value_or(0)};
  } else if (Record.Bytes) {
    Sum.Bytes = Record.Bytes;
    if (!Record.Untimed) {
      Sum.TimedBytes = Record.Bytes;
      Sum.TimedBytesNs = Sum.DeviceNs.value_or(0);
    }
    if (Record.IsPageable) {
      Sum.PageableBytes = unlessZero(Sum.TimedBytes);
      Sum.PageableNs = Sum.TimedBytesNs;
    }
  }
  return Sum;
}

Totals memoryTotals(const record::Memory &Record,
                    const record::MemoryPool &Pool) {
  const bool ChangedSincePeak = Record.PeakNumber == Pool.PeakNumber;
  Totals Sum;
  Sum.PeakBytes = ChangedSincePeak ? Record.BytesAtPeak : Record.LiveBytes;
  Sum.UnfreedBytes = Record.LiveBytes;
  if (Record.MigrationNs || Record.GpuFaults || Record.CpuFaults) {
    Sum.MigratedToDeviceBytes = Record.MigratedToDeviceBytes;
    Sum.MigratedToHostBytes = Record.MigratedToHostBytes;
    Sum.MigrationNs = Record.MigrationNs;
    Sum.GpuFaults = Record.GpuFaults;
    Sum.CpuFaults = Record.CpuFaults;
  }
  return Sum;
}

bool mayHaveMoved(const Totals &Mapped, const Device *On) {
  // No link between a host and a device is faster than NVLink-C2C's 450 GB/s.
  constexpr double FastestLink = 450e9;
  if (!On || !On->Limits.IsGpu || On->Limits.SharesHostMemory)
    return false;
  const auto Link = static_cast<double>(On->Limits.LinkBytesPerSecond);
  return Mapped.bandwidth().value_or(0) * 1e9 <= (Link ? Link : FastestLink);
}

void markStaged(Totals &Sum) {
  Sum.Bytes = Sum.Bytes.value_or(0) / 2;
  Sum.StagedBytes = unlessZero(*Sum.Bytes);
  Sum.StagedNs = Sum.DeviceNs.value_or(0);
  Sum.TimedBytes /= 2;
  Sum.PageableBytes.reset();
  Sum.PageableNs = 0;
}

void estimateCounted(uint64_t LaunchNs, Totals &Sum) {
  if (!LaunchNs || !Sum.Profiled || Sum.DeviceNs)
    return;
  const uint64_t Ns = scaled(LaunchNs, Sum.Profiled, 1);
  Sum.DeviceNs = Sum.DeviceNsByKind[GPUINSTR_KIND_KERNEL] = Ns;
  Sum.DeviceIsEstimate = true;
  Sum.Inferred = Sum.Profiled;
  for (auto &[Launch, Part] : Sum.Launches)
    Part.DeviceNs = Ns;
}

} // namespace gpuinstr
