#include "model/RowBuilder.h"

#include "model/CounterReader.h"
#include "model/Names.h"
#include "model/Occupancy.h"
#include "model/Progress.h"
#include "model/TextBudget.h"
#include "model/Unfinished.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

/// Part scaled from Of to To.
uint64_t scaled(uint64_t Part, uint64_t To, uint64_t Of) {
  const __uint128_t Result =
      static_cast<__uint128_t>(Part) * To / std::max<uint64_t>(Of, 1);
  return static_cast<uint64_t>(std::min<__uint128_t>(Result, UINT64_MAX));
}

struct CallSide {
  Totals Sum;
  uint64_t WithoutWork = 0;

  uint64_t withWork() const {
    return minus(Sum.Calls, Sum.Failed + WithoutWork);
  }
};

void addCalls(const format::CallTotalsRecord &Record,
              const format::OperationRecord &Operation, CallSide &Into) {
  const uint16_t Flags = Operation.Flags;
  Totals More;
  More.Calls = minus(Record.Calls, Record.Captured);
  More.Failed = Record.Failed;
  More.Captured = Record.Captured;
  if (Record.Failed)
    More.LastError = Record.LastError;
  // Not so if the process died in its first call.
  if (Record.MinHostNs <= Record.MaxHostNs)
    More.Host = {Record.HostNs, Record.MinHostNs, Record.MaxHostNs};
  if (More.Host.Sum && (Flags & format::SamplesHostTime)) {
    More.Host.Sum = scaled(Record.HostNs, Record.Calls, Record.HostWeight);
    More.HostIsEstimate = true;
  }
  if (Flags & format::KnowsBytes)
    More.Bytes = Record.Bytes;
  if (Operation.CallKind == GPUINSTR_KIND_MPI)
    More.MpiNs = Record.HostNs;
  More.HasHostBuffer = Flags & format::BufferOnHost;
  More.HasDeviceBuffer = Flags & format::BufferOnDevice;
  Into.Sum.add(More);
  Into.WithoutWork += Record.WithoutWork;
}

/// As if each piece of work were a call.
Totals workTotals(const format::WorkTotalsRecord &Record, const Shape &Launch) {
  Totals Sum;
  Sum.Calls = Record.Timed + Record.Untimed;
  Sum.Timed = Record.Timed;
  (Record.Flags & format::Profiled ? Sum.Profiled : Sum.Untimed) =
      Record.Untimed;
  if (Record.QueuedNs)
    Sum.QueuedNs = Record.QueuedNs;
  if (Record.MinDeviceNs <= Record.MaxDeviceNs) {
    Sum.Device = {Record.DeviceNs, Record.MinDeviceNs, Record.MaxDeviceNs};
    Sum.DeviceNsByKind[Record.WorkKind] = Record.DeviceNs;
  }
  if (Record.WorkKind == GPUINSTR_KIND_KERNEL) {
    Sum.Launches[Launch] = {Sum.Calls, Record.DeviceNs};
  } else if (Record.Bytes) {
    Sum.Bytes = Record.Bytes;
    if (!Record.Untimed) {
      Sum.TimedBytes = Record.Bytes;
      Sum.TimedBytesNs = Record.DeviceNs;
    }
    if (Record.Flags & format::Pageable) {
      Sum.PageableBytes = Sum.TimedBytes;
      Sum.PageableNs = Sum.TimedBytesNs;
    }
  }
  return Sum;
}

/// Each byte is in two records, of the way to the host and the way on.
void markStaged(Totals &Sum) {
  Sum.StagedBytes = Sum.Bytes.value_or(0) / 2;
  Sum.StagedNs = Sum.Device.Sum.value_or(0);
  Sum.Bytes = Sum.StagedBytes;
  Sum.TimedBytes /= 2;
  Sum.PageableBytes = Sum.PageableNs = 0;
}

/// Samples whose weights add up to AllWeight stand for Calls calls.
void scaleSamples(const format::WorkTotalsRecord &Record, uint64_t Calls,
                  uint64_t AllWeight, Totals &Sum) {
  if (!Sum.Device.Sum)
    return;
  Sum.Device.Sum = Sum.DeviceNsByKind[Record.WorkKind] =
      scaled(Record.WeightedNs, Calls, AllWeight);
  Sum.DeviceIsEstimate = true;
  for (auto &[Launch, Part] : Sum.Launches)
    Part = {scaled(Record.Weight, Calls, AllWeight), *Sum.Device.Sum};
  if (Sum.QueuedNs)
    Sum.QueuedNs = scaled(
        *Sum.QueuedNs, scaled(Record.Weight, Calls, AllWeight), Record.Timed);
}

Totals memoryTotals(const Recording &Source,
                    const format::MemoryRecord &Record) {
  const bool ChangedSincePeak =
      Record.PeakNumber == Source.MemoryPools.get(Record.Pool).PeakNumber;
  Totals Sum;
  Sum.Memory = {ChangedSincePeak ? Record.BytesAtPeak : Record.LiveBytes,
                Record.LiveBytes, Record.Managed};
  return Sum;
}

/// Gives Work the host side of its calls, which are Calls' or a part of them.
void shareHostTime(const Totals &Calls, Totals &Work) {
  const uint64_t All = Calls.Calls + Calls.Captured;
  const uint64_t Own = Work.Calls + Work.Captured;
  if (Own >= All) {
    Work.Host = Calls.Host;
    Work.HostIsEstimate = Calls.HostIsEstimate;
  } else if (Calls.Host.Sum) {
    Work.Host.Sum = scaled(*Calls.Host.Sum, Own, All);
    Work.HostIsEstimate = true;
  }
}

/// What one call's pieces of work may differ in.
using WorkName = std::tuple<std::string, const Device *, const Device *>;
WorkName workNameOf(const Subject &Of) {
  return {Of.Name, Of.Source, Of.Destination};
}

class RowBuilder {
public:
  RowBuilder(const Recording &Source, Process &Owner, Locator &Places,
             Profile &Into)
      : Source(Source), Owner(Owner), Places(Places), Into(Into),
        WorkSubjects(Into.WorkSubjects.emplace_back()),
        CallSubjects(Into.CallSubjects.emplace_back()) {}

  void run() {
    addDevices();
    for (const auto &[Id, Record] : Source.Streams)
      Streams[Id] = &Into.Streams.emplace_back(
          Stream{&Owner, Id, static_cast<format::StreamRole>(Record.Role & 3)});
    addRanges();
    for (const auto &[Id, Record] : Source.Kernels)
      if (Record.LocalBytesPerThread != format::UnknownCount)
        LocalBytes[{Record.Name, Record.Device}] = Record.LocalBytesPerThread;
    std::map<uint32_t, CallSide> Calls;
    std::map<uint32_t, std::vector<const format::WorkTotalsRecord *>> Work;
    for (const format::CallTotalsRecord &Record : Source.CallTotals)
      addCalls(Record, Source.Operations.get(Record.Operation),
               Calls[Record.Operation]);
    for (const auto &[Id, Record] : Source.WorkTotals) {
      Work[Record.Operation].push_back(&Record);
      Calls.try_emplace(Record.Operation);
    }
    for (const auto &[Id, Record] : Source.Memory)
      Calls[Record.Operation].Sum.add(memoryTotals(Source, Record));
    for (const format::TrafficRecord &Record : Source.Traffic)
      addTraffic(Record, Calls[Record.Operation].Sum);
    Progress Meter("finding source lines", Calls.size());
    for (const auto &[Id, Side] : Calls) {
      Meter.advance();
      if (Budget.isOverdrawn()) {
        Into.note(
            "only part of " + Source.Place.label() +
            " is shown: its names and paths pass the reader's limit on memory");
        return;
      }
      addOperation(Id, Side, Work[Id]);
    }
  }

private:
  void addTraffic(const format::TrafficRecord &Record, Totals &Sum) const {
    int64_t Peer = std::max(Record.Peer, -1);
    // Outside a job, NCCL's own ranks are all there is.
    if (Record.Communicator && Owner.Rank) {
      const auto Known = Into.NcclRanks.find(
          {Source.Communicators.get(Record.Communicator).Key, Record.Peer});
      Peer = Known == Into.NcclRanks.end() ? -1 : Known->second;
    }
    const bool Sends =
        Record.Role == static_cast<uint32_t>(format::MessageRole::Send);
    (Sends ? Sum.Sent : Sum.Received)[Peer].add(
        {Record.Messages, Record.Bytes});
  }

  void setRoute(const format::Route &Between, Subject &Of) const {
    const Device *From = Devices.get(Between.FromDevice);
    if (const Device *To = Devices.get(Between.ToDevice); From && To)
      std::tie(Of.Source, Of.Destination) = std::pair(From, To);
  }

  /// In order of id, so a parent is there before its children.
  void addRanges() {
    constexpr size_t Deepest = 256;
    for (const auto &[Id, Record] : Source.Ranges) {
      const Range *Parent = Ranges.get(Record.Parent);
      const size_t Depth = Parent ? Parent->Depth + 1 : 1;
      Ranges[Id] = Parent;
      if (Depth > Deepest || Budget.isOverdrawn())
        continue;
      Ranges[Id] =
          &*Into.Ranges.insert({Source.Strings.get(Record.Name), Parent, Depth})
                .first;
      Budget.charge(Ranges[Id]);
    }
  }

  void addDevices() {
    for (const auto &[Id, Record] : Source.Devices) {
      // The driver never came up, or has no such device.
      if (!Record.Name && !Record.BusyNs)
        continue;
      Device New{Record.Backend, Record.Ordinal,
                 Source.Strings.get(Record.Name),
                 Record.Uuid == decltype(Record.Uuid){}
                     ? ""
                     : llvm::toHex(Record.Uuid, true),
                 Owner.Host};
      // Containers on one host have names of their own. OpenCL's UUIDs need not
      // differ between hosts.
      Device *&Known =
          Into.DevicesByIdentity[New.Backend == GPUINSTR_BACKEND_CUDA &&
                                         !New.Uuid.empty()
                                     ? New.Uuid
                                     : std::to_string(New.Backend) + '\0' +
                                           New.Host + '\0' + New.Name + '\0' +
                                           (New.Uuid.empty()
                                                ? std::to_string(New.Ordinal)
                                                : New.Uuid)];
      Device &Shared =
          *(Known = Known ? Known : &Into.Devices.emplace_back(New));
      Owner.Devices.push_back(&Shared);
      // Two processes' work may have overlapped.
      Shared.BusyIsEstimate |=
          Record.UncheckedBusyNs || (Shared.BusyNs && Record.BusyNs);
      Shared.BusyNs += Record.BusyNs;
      Devices[Id] = &Shared;
    }
    for (const auto &[Id, Record] : Source.DeviceLimits)
      if (Device *Known = Devices.get(Record.Device))
        Known->Limits = Record;
  }

  const std::string &name(uint32_t Id) {
    const auto [Entry, IsNew] = Names.try_emplace(Id);
    if (IsNew)
      Entry->second = demangled(Source.Strings.get(Id));
    return Entry->second;
  }

  Subject subjectOf(const format::OperationRecord &Operation) {
    if ((Operation.Flags & format::Overflowed) &&
        !std::exchange(HasOverflowed, true))
      Into.note("there were too many distinct call paths and streams to keep "
                "apart; the later ones are counted by site alone");
    Subject Result;
    Result.Kind = Operation.CallKind;
    Result.Api = Source.Sites.get(Operation.Site).Api;
    const bool HasOwnName = Operation.CallKind == GPUINSTR_KIND_KERNEL ||
                            Operation.CallKind == GPUINSTR_KIND_COPY;
    Result.Name = HasOwnName ? name(Operation.Name) : Result.Api;
    if (Operation.CallKind == GPUINSTR_KIND_RANGE)
      Result.Name = Source.Strings.get(Operation.Name);
    Result.InRange = Ranges.get(Operation.Range);
    Result.From = &Into.Origins.emplace_back(Places.locate(
        Source, Operation,
        Operation.CallKind == GPUINSTR_KIND_KERNEL ? Result.Name : ""));
    Budget.charge(Operation, *Result.From);
    Budget.charge(Result);
    Result.In = &Owner;
    Result.Rank = Owner.Rank;
    setRoute(Operation.Between, Result);
    Result.OnStream = Streams.get(Operation.Stream);
    Result.OnDevice = Devices.get(Operation.Device);
    return Result;
  }

  Subject subjectOf(const format::WorkTotalsRecord &Record, Subject Result) {
    if (Result.Kind != Record.WorkKind)
      Result.Name = Record.WorkKind == GPUINSTR_KIND_MEMSET ? "memset" : "";
    Result.Kind = Record.WorkKind;
    if (Record.Name)
      Result.Name = name(Record.Name);
    if (Record.Flags & format::CountsAsCall) {
      Result.OnStream = Streams.get(Record.Stream);
      Result.OnDevice = Devices.get(Record.Device);
      Result.InRange = Ranges.get(Record.Range);
    }
    setRoute(Record.Between, Result);
    Budget.charge(Result);
    return Result;
  }

  Shape shapeOf(const format::WorkTotalsRecord &Record) const {
    Shape Launch = Shape::from(Source.Shapes.get(Record.Shape));
    const uint32_t Name = Record.Name
                              ? Record.Name
                              : Source.Operations.get(Record.Operation).Name;
    if (const auto Known = LocalBytes.find({Name, Record.Device});
        Known != LocalBytes.end() && Launch.Grid)
      Launch.LocalBytesPerThread = Known->second;
    if (const Device *On = Devices.get(Record.Device))
      Launch.Fit = occupancyOf(Launch, On->Limits);
    return Launch;
  }

  Totals totalsOf(const format::WorkTotalsRecord &Record, const Subject &Done) {
    Totals Sum = workTotals(Record, shapeOf(Record));
    if (Record.Flags & format::Profiled)
      Sum.Counted = Counted.take(Record.Operation, Record.Name);
    if (Done.Source && (Record.Flags & format::TouchesHost))
      markStaged(Sum);
    return Sum;
  }

  void addOperation(uint32_t Id, const CallSide &Calls,
                    const std::vector<const format::WorkTotalsRecord *> &Work) {
    const format::OperationRecord &Operation = Source.Operations.get(Id);
    Subject Called = CallSubjects[Id] = subjectOf(Operation);
    if (const auto [Launches, OldestNs] = Unfinished.get(Id); Launches)
      Into.Suspects.push_back(
          {Called, Launches,
           Owner.StartUnixNs + minus(OldestNs, Source.Header.StartNs)});
    uint64_t AllWeight = 0;
    for (const format::WorkTotalsRecord *Record : Work)
      AllWeight += Record->Weight;
    std::map<WorkName, Totals> WorkByName;
    std::set<std::string> ReplayedNames;
    for (const format::WorkTotalsRecord *Record : Work) {
      if (Budget.isOverdrawn())
        break;
      const Subject &Done = WorkSubjects[Record->Id] =
          subjectOf(*Record, Called);
      Totals Sum = totalsOf(*Record, Done);
      if (Source.isIn(format::Mode::Light))
        scaleSamples(*Record, Calls.withWork(), AllWeight, Sum);
      if (Record->Flags & format::CountsAsCall) {
        Into.Rows.push_back({Done, Sum});
        ReplayedNames.insert(Done.Name);
      } else {
        WorkByName[workNameOf(Done)].add(Sum);
      }
    }
    // The work names the calls that it came from. The rest keep the call's
    // name.
    Totals Rest = Calls.Sum;
    Totals RestWork;
    for (auto &[Name, Sum] : WorkByName) {
      if (Name == workNameOf(Called)) {
        RestWork = Sum;
        continue;
      }
      shareHostTime(Calls.Sum, Sum);
      Rest.Calls = minus(Rest.Calls, Sum.Calls);
      if (Rest.Bytes)
        Rest.Bytes = minus(*Rest.Bytes, Sum.Bytes.value_or(0));
      Into.Rows.push_back({Called, Sum});
      Subject &Named = Into.Rows.back().Of;
      std::tie(Named.Name, Named.Source, Named.Destination) = Name;
    }
    // Work can be read while the program runs, and so be ahead of its calls.
    Rest.Calls = std::max(Rest.Calls, RestWork.Calls);
    if (!Rest.Calls && !Rest.Captured && !Rest.Memory)
      return;
    if (!Rest.Calls && Called.Name.empty() && ReplayedNames.size() == 1)
      Called.Name = *ReplayedNames.begin();
    Into.Rows.push_back({Called, joined(Rest, RestWork, Calls, Operation)});
  }

  static Totals joined(const Totals &Rest, Totals Work, const CallSide &All,
                       const format::OperationRecord &Operation) {
    Work.Calls = Rest.Calls;
    Work.Failed = Rest.Failed;
    Work.Captured = Rest.Captured;
    Work.LastError = Rest.LastError;
    Work.Memory = Rest.Memory;
    Work.MpiNs = Rest.MpiNs;
    Work.Sent = Rest.Sent;
    Work.Received = Rest.Received;
    Work.HasHostBuffer = Rest.HasHostBuffer;
    Work.HasDeviceBuffer = Rest.HasDeviceBuffer;
    if (Rest.Bytes)
      Work.Bytes = Rest.Bytes;
    if (Operation.Flags & format::ExpectsWork)
      Work.Untimed = minus(Work.Calls, Work.Failed + All.WithoutWork +
                                           Work.Timed + Work.Profiled);
    if (Work.DeviceIsEstimate)
      Work.Inferred = std::exchange(Work.Untimed, 0);
    shareHostTime(All.Sum, Work);
    return Work;
  }

  const Recording &Source;
  Process &Owner;
  Locator &Places;
  Profile &Into;
  ById<Subject> &WorkSubjects;
  ById<Subject> &CallSubjects;
  ById<Device *> Devices;
  ById<const Stream *> Streams;
  ById<const Range *> Ranges;
  std::map<uint32_t, std::string> Names;
  const ById<UnfinishedLaunches> Unfinished = findUnfinished(Source);
  TextBudget Budget{Source};
  CounterReader Counted{Source, Places, Budget, Into};
  /// By kernel's name and device.
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> LocalBytes;
  bool HasOverflowed = false;
};

} // namespace

void addRows(const Recording &Source, Process &Owner, Locator &Places,
             Profile &Into) {
  RowBuilder(Source, Owner, Places, Into).run();
}

} // namespace gpuinstr
