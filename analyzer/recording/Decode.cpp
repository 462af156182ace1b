#include "recording/Decode.h"

#include "contract/SiteText.h"
#include "recording/InputFile.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace gpuinstr {
namespace {

using format::RecordKind;

// Each limit is far above what the runtime writes, and bounds the memory and
// time that a file can make us use.
constexpr size_t LongestText = 16 << 10;
constexpr size_t DeepestPath = 256;
constexpr size_t MostOfAKind = 1 << 18;
constexpr size_t MostDevices = 1024;

Count knownCount(uint32_t Stored) {
  return Stored == format::UnknownCount ? Count() : Count(Stored);
}

/// Returns nothing if no time was recorded. The runtime initialises the minimum
/// above the maximum, which marks that state.
std::optional<record::Times> knownTimes(uint64_t Sum, uint64_t Min,
                                        uint64_t Max) {
  return Min <= Max ? std::optional(record::Times{Sum, Min, Max})
                    : std::nullopt;
}

record::Module decode(const format::ModuleRecord &In) {
  return {In.Path, In.BuildId, In.FileSize, In.FileModifiedNs,
          (In.Flags & format::IsScript) != 0};
}

record::Gap decode(const format::GapRecord &In) {
  using format::GapCause;
  // A cause that a later release has added is taken to be the worst.
  for (const GapCause Known : {GapCause::UntimedWork, GapCause::Limit})
    if (In.Cause == static_cast<uint32_t>(Known))
      return {Known, In.Text};
  return {GapCause::UnseenWork, In.Text};
}

record::ThreadName decode(const format::ThreadNameRecord &In) {
  return {In.Name, In.SystemThreadId};
}

record::Device decode(const format::DeviceRecord &In) {
  return {In.Backend == GPUINSTR_BACKEND_CUDA ? ApiFamily::Cuda
                                              : ApiFamily::OpenCL,
          In.Ordinal,
          In.Name,
          In.Uuid == decltype(In.Uuid){} ? "" : llvm::toHex(In.Uuid, true),
          In.BusyNs,
          In.UncheckedBusyNs != 0};
}

std::pair<uint32_t, DeviceLimits> decode(const format::DeviceLimitsRecord &In) {
  return {In.Device,
          {(In.Flags & format::IsGpu) != 0,
           (In.Flags & format::SharesHostMemory) != 0, In.Architecture,
           In.Units, In.WarpSize, In.ThreadsPerUnit, In.BlocksPerUnit,
           In.RegistersPerUnit, In.SharedBytesPerUnit,
           In.ReservedSharedBytesPerBlock, In.ClockKHz, In.MemoryBytesPerSecond,
           In.LinkBytesPerSecond}};
}

record::Stream decode(const format::StreamRecord &In) {
  return {static_cast<format::StreamRole>(In.Role & 3), In.FinishedTicket,
          In.Name};
}

record::Operation decode(const format::OperationRecord &In) {
  record::Operation Out{
      In.Site,     In.Path,   In.Name,
      In.Stream,   In.Device, In.Range,
      In.CallKind, In.Means,  {In.Between.FromDevice, In.Between.ToDevice}};
  Out.ExpectsWork = In.Flags & format::ExpectsWork;
  Out.KnowsBytes = In.Flags & format::KnowsBytes;
  Out.IsOverflow = In.Flags & format::Overflowed;
  Out.SamplesHostTime = In.Flags & format::SamplesHostTime;
  Out.BufferOnHost = In.Flags & format::BufferOnHost;
  Out.BufferOnDevice = In.Flags & format::BufferOnDevice;
  Out.IsUnsampled = In.Flags & format::Unsampled;
  Out.Likeness = In.Likeness;
  return Out;
}

record::Shape decode(const format::ShapeRecord &In) {
  return {In.GridCountsThreads != 0,
          In.Grid,
          llvm::is_contained(In.Block, 0U) ? std::nullopt
                                           : std::optional(In.Block),
          knownCount(In.Registers),
          knownCount(In.StaticSharedBytes),
          knownCount(In.DynamicSharedBytes),
          knownCount(In.LocalBytesPerThread)};
}

record::CallTotals decode(const format::CallTotalsRecord &In) {
  return {In.Operation,   In.Calls,
          In.Failed,      In.Captured,
          In.WithoutWork, In.Bytes,
          In.LastError,   knownTimes(In.HostNs, In.MinHostNs, In.MaxHostNs),
          In.HostWeight};
}

record::WorkTotals decode(const format::WorkTotalsRecord &In) {
  record::WorkTotals Out;
  Out.Operation = In.Operation;
  Out.Name = In.Name;
  Out.Direction = static_cast<uint8_t>(In.Direction);
  Out.Shape = In.Shape;
  Out.Stream = In.Stream;
  Out.Device = In.Device;
  Out.Range = In.Range;
  Out.Kind = In.WorkKind;
  Out.Between = {In.Between.FromDevice, In.Between.ToDevice};
  Out.CountsAsCall = In.Flags & format::CountsAsCall;
  Out.IsPageable = In.Flags & format::Pageable;
  Out.IsProfiled = In.Flags & format::Profiled;
  Out.TouchesHost = In.Flags & format::TouchesHost;
  Out.Timed = In.Timed;
  Out.Untimed = In.Untimed;
  Out.Bytes = In.Bytes;
  Out.OnDevice = knownTimes(In.DeviceNs, In.MinDeviceNs, In.MaxDeviceNs);
  Out.Durations = In.Histogram;
  Out.Weight = In.Weight;
  Out.WeightedNs = In.WeightedNs;
  Out.QueuedNs = In.QueuedNs;
  return Out;
}

record::Pause decode(const format::PauseRecord &In) {
  return {In.StartNs, In.EndNs};
}

record::Sampling decode(const format::SamplingRecord &In) {
  return {static_cast<double>(In.Budget) / 1e6, In.CostNs,
          (In.Flags & format::UsesBursts) != 0};
}

record::Samples decode(const format::SamplesRecord &In) {
  const auto Plausible = [](double Sum) {
    return Sum > 0 && Sum < 1e30 ? Sum : 0;
  };
  record::Samples Out{In.Issuer,
                      In.Calls,
                      In.Weight,
                      In.TimerDoubtNs,
                      In.GroupCalls,
                      In.GroupNs,
                      Plausible(In.SquaredWeights)};
  for (format::SampleGroups *Sums : {&Out.GroupCalls, &Out.GroupNs})
    for (double &Sum : *Sums)
      Sum = Plausible(Sum);
  return Out;
}

record::Range decode(const format::RangeRecord &In) {
  return {In.Name, In.Parent};
}

record::MemoryPool decode(const format::MemoryPoolRecord &In) {
  return {In.Device, In.PeakNumber};
}

record::Memory decode(const format::MemoryRecord &In) {
  const format::ManagedActivity &Moved = In.Managed;
  return {In.Operation,      In.Pool,           In.LiveBytes,
          In.BytesAtPeak,    In.PeakNumber,     Moved.BytesToDevice,
          Moved.BytesToHost, Moved.MigrationNs, Moved.GpuFaults,
          Moved.CpuFaults};
}

uint64_t decode(const format::ContextRecord &In) { return In.FinishedTicket; }

record::Pending decode(const format::PendingRecord &In) {
  record::Pending Out{In.Operation, In.Stream,   In.Context,
                      In.Count,     In.OldestNs, {}};
  // Skip the oldest entry in the ring, because a launch that failed may have
  // overwritten it.
  for (uint64_t Age = 0; Age < std::min(In.Count, In.Newest.size() - 1);
       ++Age) {
    const auto [StartNs, Ticket] =
        In.Newest[(In.Count - 1 - Age) % In.Newest.size()];
    Out.Newest.push_back({StartNs, Ticket});
  }
  return Out;
}

record::Kernel decode(const format::KernelRecord &In) {
  return {In.Name, In.Device, knownCount(In.LocalBytesPerThread)};
}

record::Collection decode(const format::CollectionRecord &In) {
  return {In.Turns, In.Ns};
}

record::Counter decode(const format::CounterRecord &In) {
  return {In.Operation, In.Kernel, In.Name, In.Unit, In.DeviceLine,
          In.Samples,   In.Sum,    In.Min,  In.Max,  In.Work};
}

record::CountedWork decode(const format::CountedWorkRecord &In) {
  return {In.Shape,
          (In.Flags & format::IsDebugBuild) != 0,
          (In.Flags & format::LacksPasses) != 0,
          In.Launches,
          In.Instructions,
          In.Ns,
          (In.Flags & format::IsFromProbes) != 0,
          (In.Flags & format::IsFromSomeBlocks) != 0,
          (In.Flags & format::HasVaried) != 0};
}

record::Clocks decode(const format::ClocksRecord &In) {
  return {In.Device, In.PowerLimitedNs, In.HeatLimitedNs, In.LimitedCycles};
}

std::pair<uint32_t, MeasuredPeaks> decode(const format::PeaksRecord &In) {
  return {In.Device,
          {In.MemoryBytesPerSecond, In.SingleFlopsPerSecond,
           In.DoubleFlopsPerSecond}};
}

record::DeviceSource decode(const format::DeviceSourceRecord &In) {
  return {In.Path, In.Text, In.Folder};
}

record::DeviceLine decode(const format::DeviceLineRecord &In) {
  return {In.Source, In.Line, In.Caller, In.Column};
}

record::Communicator decode(const format::CommunicatorRecord &In) {
  return {In.Key,
          In.NcclRank < 0 ? std::nullopt : std::optional(In.NcclRank),
          In.PeerCount ? std::optional(In.OwnRank) : std::nullopt,
          In.PeerCount,
          In.Side,
          In.IsWorld != 0};
}

record::CollectiveTraffic decode(const format::CollectiveRecord &In) {
  using Flow = format::CollectiveFlow;
  return {In.Communicator,
          In.Flow > static_cast<uint32_t>(Flow::ToHigherRanks)
              ? Flow::Unknown
              : static_cast<Flow>(In.Flow),
          In.Peer, In.Calls, In.Bytes};
}

record::Traffic decode(const format::TrafficRecord &In) {
  return {In.Operation,
          In.Role == static_cast<uint32_t>(format::MessageRole::Send),
          In.Communicator,
          std::max(In.Peer, -1),
          In.Messages,
          In.Bytes};
}

record::Site decodeSite(llvm::StringRef Text) {
  record::Site Result;
  site::forEachField(Text, [&](site::Tag Tag, llvm::StringRef Value) {
    Value = Value.take_front(LongestText);
    if (Tag == site::Tag::Api)
      Result.Api = Value;
    else if (Tag == site::Tag::File)
      Result.File = Value;
    else if (Tag == site::Tag::Directory)
      Result.Directory = Value;
    else if (Tag == site::Tag::Function)
      Result.Function = Value;
    else if (Tag == site::Tag::LibraryFolder)
      Result.LibraryFolder = Value;
    else if (Tag == site::Tag::AddressTaken)
      Result.AddressTaken = Value;
    else if (Tag == site::Tag::TailCall)
      Result.IsTailCall = true;
    else if (Tag == site::Tag::SourceHash)
      Result.SourceHash = Value;
    else if (Tag == site::Tag::Line && Value.getAsInteger(10, Result.Line))
      Result.Line = 0;
  });
  return Result;
}

/// Decodes a record and adds it under its id. The fields from the offset
/// Required on are missing from older recordings, and then read as 0.
template <typename Layout, typename Typed>
bool add(llvm::StringRef Body, ById<Typed> &Into,
         size_t Required = sizeof(Layout)) {
  if (Body.size() < Required)
    return false;
  Layout Stored{};
  std::copy_n(Body.begin(), std::min(Body.size(), sizeof Stored),
              reinterpret_cast<char *>(&Stored));
  return Stored.Id && Into.size() < MostOfAKind &&
         Into.emplace(Stored.Id, decode(Stored)).second;
}

template <typename Layout, typename Typed>
bool add(llvm::StringRef Body, std::vector<Typed> &Into) {
  const std::optional<Layout> Stored = take<Layout>(Body);
  if (Stored)
    Into.push_back(decode(*Stored));
  return Stored.has_value();
}

bool addBytes(RecordKind Kind, llvm::StringRef Body, Recording &Into) {
  const auto Head = take<format::StringRecord>(Body);
  if (!Head || !Head->Id || Head->Length > Body.size())
    return false;
  if (std::max({Into.Strings.size(), Into.Sites.size(), Into.Paths.size(),
                Into.Notes.size(), Into.SourceTexts.size()}) == MostOfAKind)
    return false;
  Body = Body.take_front(Head->Length);
  if (Kind == RecordKind::String)
    return Into.Strings.emplace(Head->Id, Body.take_front(LongestText)).second;
  if (Kind == RecordKind::SourceText)
    return Into.SourceTexts.emplace(Head->Id, Body).second;
  if (Kind == RecordKind::Site)
    return Into.Sites.emplace(Head->Id, decodeSite(Body)).second;
  if (Kind == RecordKind::Note) {
    Into.Notes.push_back(Body.take_front(LongestText).str());
    return true;
  }
  Body = Body.take_front(DeepestPath * sizeof(uint64_t));
  std::vector<record::ReturnAddress> Frames;
  while (const auto Frame = take<uint64_t>(Body))
    Frames.push_back(
        {format::frameModule(*Frame), format::frameAddress(*Frame)});
  return Into.Paths.emplace(Head->Id, std::move(Frames)).second;
}

bool addThread(llvm::StringRef Body, Recording &Into) {
  const auto Thread = take<format::ThreadRecord>(Body);
  if (!Thread)
    return false;
  Into.LastActiveNs = std::max(Into.LastActiveNs, Thread->LastActiveNs);
  Into.Header.LostEvents += Thread->LostEvents;
  if (Thread->SystemId && Into.SystemThreadIds.size() < MostOfAKind)
    Into.SystemThreadIds[Thread->Id] = Thread->SystemId;
  Into.IgnoredCalls += Thread->IgnoredCalls;
  return true;
}

bool addJob(llvm::StringRef Body, Recording &Into) {
  const auto Job = take<format::JobRecord>(Body);
  if (Job && Job->Id == 1)
    Into.JobSize = Job->Size;
  return Job && Job->Id;
}

bool addCounter(llvm::StringRef Body, Recording &Into) {
  const auto IsSound = [](double Value) { return std::abs(Value) < 1e30; };
  llvm::StringRef Rest = Body.substr(offsetof(format::CounterRecord, Sum));
  const auto SumMinAndMax = take<std::array<double, 3>>(Rest);
  return SumMinAndMax && llvm::all_of(*SumMinAndMax, IsSound) &&
         add<format::CounterRecord>(Body, Into.Counters,
                                    offsetof(format::CounterRecord, Work));
}

/// For the records of what is measured only at some times.
bool addRecordOfSampling(RecordKind Kind, llvm::StringRef Body,
                         Recording &Into) {
  using namespace format;
  switch (Kind) {
  case RecordKind::Collection:
    return add<CollectionRecord>(Body, Into.Collections);
  case RecordKind::Counter:
    return addCounter(Body, Into);
  case RecordKind::CountedWork:
    return add<CountedWorkRecord>(Body, Into.CountedWork);
  case RecordKind::Clocks:
    return add<ClocksRecord>(Body, Into.Clocks);
  case RecordKind::DeviceSource:
    return add<DeviceSourceRecord>(Body, Into.DeviceSources,
                                   offsetof(DeviceSourceRecord, Text));
  case RecordKind::DeviceLine:
    return add<DeviceLineRecord>(Body, Into.DeviceLines,
                                 offsetof(DeviceLineRecord, Column));
  case RecordKind::Peaks:
    return add<PeaksRecord>(Body, Into.Peaks);
  case RecordKind::Pause:
    return add<PauseRecord>(Body, Into.Pauses);
  case RecordKind::Sampling:
    return add<SamplingRecord>(Body, Into.Sampling);
  case RecordKind::Samples:
    return add<SamplesRecord>(Body, Into.Samples,
                              offsetof(SamplesRecord, SquaredWeights));
  default:
    // Skip a kind of record that a later release has added.
    return true;
  }
}

bool addRecord(uint32_t Number, llvm::StringRef Body, Recording &Into) {
  using namespace format;
  const auto Kind = static_cast<RecordKind>(Number > UINT8_MAX ? 0 : Number);
  switch (Kind) {
  case RecordKind::String:
  case RecordKind::Site:
  case RecordKind::Path:
  case RecordKind::Note:
  case RecordKind::SourceText:
    return addBytes(Kind, Body, Into);
  case RecordKind::Module:
    return add<ModuleRecord>(Body, Into.Modules);
  case RecordKind::Device:
    return Into.Devices.size() < MostDevices &&
           add<DeviceRecord>(Body, Into.Devices);
  case RecordKind::Stream:
    return add<StreamRecord>(Body, Into.Streams);
  case RecordKind::Operation:
    return add<OperationRecord>(Body, Into.Operations,
                                offsetof(OperationRecord, Between));
  case RecordKind::Shape:
    return add<ShapeRecord>(Body, Into.Shapes);
  case RecordKind::WorkTotals:
    return add<WorkTotalsRecord>(Body, Into.WorkTotals,
                                 offsetof(WorkTotalsRecord, Between));
  case RecordKind::Range:
    return add<RangeRecord>(Body, Into.Ranges);
  case RecordKind::MemoryPool:
    return add<MemoryPoolRecord>(Body, Into.MemoryPools);
  case RecordKind::Memory:
    return add<MemoryRecord>(Body, Into.Memory);
  case RecordKind::Thread:
    return addThread(Body, Into);
  case RecordKind::CallTotals:
    return add<CallTotalsRecord>(Body, Into.CallTotals);
  case RecordKind::Context:
    return add<ContextRecord>(Body, Into.FinishedTickets);
  case RecordKind::Pending:
    return add<PendingRecord>(Body, Into.Pending);
  case RecordKind::DeviceLimits:
    return add<DeviceLimitsRecord>(Body, Into.Limits);
  case RecordKind::Kernel:
    return add<KernelRecord>(Body, Into.Kernels);
  case RecordKind::Job:
    return addJob(Body, Into);
  case RecordKind::Communicator:
    return add<CommunicatorRecord>(Body, Into.Communicators,
                                   offsetof(CommunicatorRecord, OwnRank));
  case RecordKind::Collective:
    return add<CollectiveRecord>(Body, Into.Collectives);
  case RecordKind::Traffic:
    return add<TrafficRecord>(Body, Into.Traffic);
  case RecordKind::Gap:
    return add<GapRecord>(Body, Into.Gaps);
  case RecordKind::ThreadName:
    return add<ThreadNameRecord>(Body, Into.ThreadNames);
  default:
    return addRecordOfSampling(Kind, Body, Into);
  }
}

} // namespace

record::Header decodeHeader(const format::FileHeader &Stored) {
  const auto Lost = [&](format::Loss What) {
    return Stored.Losses[static_cast<size_t>(What)];
  };
  record::Header Out;
  Out.RunId = Stored.RunId.data();
  Out.Host = Stored.Host.data();
  Out.Pid = Stored.Pid;
  Out.ParentPid = Stored.ParentPid;
  Out.ProcessStartMark = Stored.ProcessStartMark;
  if (Stored.Rank >= 0)
    Out.Rank = Stored.Rank;
  Out.Program = Stored.Program;
  Out.Mode = format::Mode::Profile;
  for (const format::Mode Known : {format::Mode::Trace, format::Mode::Light})
    if (Stored.Mode == static_cast<uint32_t>(Known))
      Out.Mode = Known;
  Out.StartNs = Stored.StartNs;
  Out.StartUnixNs = Stored.StartUnixNs;
  Out.EndNs = Stored.EndNs;
  Out.ExitedFromOtherThread =
      Stored.EndingFlags & format::ExitedFromOtherThread;
  Out.ExitedInCall = Stored.EndingFlags & format::ExitedInCall;
  Out.GaveUpWaiting = Stored.EndingFlags & format::GaveUpWaiting;
  Out.DeviceError = Stored.DeviceError;
  Out.EventsStoppedNs = Stored.EventsStoppedNs;
  Out.LostCalls = Lost(format::Loss::Calls);
  Out.LostWork = Lost(format::Loss::Work);
  Out.LostTimestamps = Lost(format::Loss::Timestamps);
  Out.LostEvents = Lost(format::Loss::Events);
  Out.SawAllOpenCL = Stored.CoverageFlags & format::SawAllOpenCL;
  Out.WasInjected = Stored.CoverageFlags & format::WasInjected;
  Out.KeepLastNs = Stored.KeepLastNs;
  Out.OverwrittenNs = Stored.OverwrittenNs;
  Out.TakesRequests = Stored.Control.Flags & format::TakesRequests;
  Out.IsStopped = Stored.Control.Flags & format::IsStopped;
  return Out;
}

bool decodeRecords(llvm::StringRef Bytes, Recording &Into) {
  bool IsWhole = true;
  while (const auto Head = take<format::RecordHeader>(Bytes)) {
    if (Head->Size < sizeof *Head || Head->Size - sizeof *Head > Bytes.size())
      return false;
    const llvm::StringRef Body = Bytes.take_front(Head->Size - sizeof *Head);
    IsWhole &= addRecord(Head->Kind, Body, Into);
    Bytes = Bytes.drop_front(Body.size());
  }
  return IsWhole && Bytes.empty();
}

} // namespace gpuinstr
