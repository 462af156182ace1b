#include "profile/RowBuilder.h"

#include "profile/CounterReader.h"
#include "profile/Estimates.h"
#include "profile/RecordTotals.h"
#include "profile/TextBudget.h"
#include "recording/Progress.h"
#include "recording/Unfinished.h"
#include "symbols/Names.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

struct CallSide {
  Totals Sum;
  uint64_t WithoutWork = 0;

  uint64_t withWork() const {
    return minus(Sum.Calls, Sum.Failed + WithoutWork);
  }
};

/// Gives Work a share of the host time of Calls, in proportion to its number of
/// calls.
void shareHostTime(const Totals &Calls, Totals &Work) {
  const uint64_t All = Calls.Calls + Calls.Captured;
  const uint64_t Own = Work.Calls + Work.Captured;
  if (Own >= All) {
    Work.HostNs = Calls.HostNs;
    Work.HostMinNs = Calls.HostMinNs;
    Work.HostMaxNs = Calls.HostMaxNs;
    Work.HostIsEstimate = Calls.HostIsEstimate;
  } else if (Calls.HostNs) {
    Work.HostNs = scaled(*Calls.HostNs, Own, All);
    Work.HostIsEstimate = true;
  }
}

/// The pieces of work that one operation issues may differ in their name, their
/// route and their direction.
using WorkName =
    std::tuple<std::string, const Device *, const Device *, uint8_t>;
WorkName workNameOf(const Subject &Of) {
  return {Of.Name, Of.Source, Of.Destination, Of.Means.Direction};
}

/// Returns a key that is the same in every process that sees the device. A CUDA
/// device is identified by its UUID alone, because containers on one host have
/// different host names. An OpenCL device also needs the host, because its UUID
/// can repeat on different hosts.
std::string identityOf(const Device &Known) {
  if (Known.Family == ApiFamily::Cuda && !Known.Uuid.empty())
    return Known.Uuid;
  return std::to_string(static_cast<int>(Known.Family)) + '\0' + Known.Host +
         '\0' + Known.Name + '\0' +
         (Known.Uuid.empty() ? std::to_string(Known.Ordinal) : Known.Uuid);
}

/// Kokkos labels a kernel that has no label with its functor's type, which for
/// a lambda tells less than the kernel's own name.
bool isGeneratedLabel(llvm::StringRef Label) {
  const std::string Mangled = "_ZTS" + Label.str();
  return Label.contains("__nv_") || Label.contains("<lambda") ||
         Label.contains("(lambda at ") || Label.contains("lambda [") ||
         (Label.find_first_of("123456789NZ") == 0 &&
          demangled(Mangled) != Mangled);
}

class RowBuilder {
public:
  RowBuilder(Process &Owner, Locator &Places, DevicesByIdentity &KnownDevices,
             Profile &Into)
      : Source(*Owner.Recorded), Owner(Owner), Places(Places),
        KnownDevices(KnownDevices), Into(Into) {}

  void run() {
    addDevices();
    for (const auto &[Id, Record] : Source.Streams)
      Streams[Id] = &Into.Streams.emplace_back(
          Stream{&Owner, Id, Record.Role, Source.Strings.get(Record.Name)});
    for (const auto &[Id, Record] : Source.Shapes)
      Owner.Shapes[Id] = Shape::from(Record);
    for (const auto &[Id, Record] : Source.MemoryPools)
      Owner.MemoryPools[Id] = Devices.get(Record.Device);
    for (const auto &[Id, Record] : Source.Clocks)
      if (Device *Known = Devices.get(Record.Device);
          Known && Record.LimitedCycles > Known->Throttled.LimitedCycles)
        Known->Throttled = Record;
    addRanges();
    findLabels();
    for (const auto &[Id, Record] : Source.Kernels)
      if (Record.LocalBytesPerThread)
        LocalBytes[{Record.Name, Record.Device}] = *Record.LocalBytesPerThread;
    // Both maps are keyed by operation id.
    std::map<uint32_t, CallSide> Calls;
    std::map<uint32_t, std::vector<uint32_t>> Work;
    for (const record::CallTotals &Record : Source.CallTotals) {
      CallSide &Side = Calls[Record.Operation];
      Side.Sum.add(callTotals(Record, Source.Operations.get(Record.Operation)));
      Side.WithoutWork += Record.WithoutWork;
    }
    for (const auto &[Id, Record] : Source.WorkTotals) {
      Work[Record.Operation].push_back(Id);
      Calls.try_emplace(Record.Operation);
    }
    for (const auto &[Id, Record] : Source.Memory)
      Calls[Record.Operation].Sum.add(
          memoryTotals(Record, Source.MemoryPools.get(Record.Pool)));
    for (const record::Traffic &Record : Source.Traffic)
      addTraffic(Record, Calls[Record.Operation].Sum);
    if (Owner.Mode == format::Mode::Light)
      estimate(Calls);
    Progress Meter("finding source lines", Calls.size());
    for (const auto &[Id, Side] : Calls) {
      Meter.advance();
      if (Budget.isOverdrawn()) {
        Into.Notes.add(
            "only part of " + Source.Place.label() +
            " is shown: its names and paths pass the reader's limit on memory");
        return;
      }
      addOperation(Id, Side, Work[Id]);
    }
  }

private:
  /// Gives the calls that were counted by name alone to their likely lines.
  void estimate(std::map<uint32_t, CallSide> &Calls) {
    ById<uint64_t> WithWork;
    for (const auto &[Id, Side] : Calls)
      WithWork[Id] = Side.withWork();
    Scaling.emplace(Source, WithWork);
    for (auto &[Id, Side] : Calls) {
      const int64_t Moved = Scaling->callsMovedTo(Id);
      if (!Moved)
        continue;
      Totals &Sum = Side.Sum;
      const uint64_t Before = std::exchange(Sum.Calls, Sum.Calls + Moved);
      if (Sum.HostNs)
        Sum.HostNs = scaled(*Sum.HostNs, Sum.Calls, Before);
      Sum.CallsAreEstimate = true;
    }
  }

  void addTraffic(const record::Traffic &Record, Totals &Sum) const {
    int64_t Peer = Record.Peer;
    // In a job, translate NCCL's rank to the job's rank. Outside a job, keep
    // NCCL's rank.
    if (Record.Communicator && Owner.Rank) {
      const auto Known = Into.NcclRanks.find(
          {Source.Communicators.get(Record.Communicator).Key, Record.Peer});
      Peer = Known == Into.NcclRanks.end() ? -1 : Known->second;
    }
    (Record.IsSent ? Sum.Sent : Sum.Received)[Peer].add(
        {Record.Messages, Record.Bytes});
  }

  void setRoute(const record::Route &Between, Subject &Of) const {
    const Device *From = Devices.get(Between.FromDevice);
    if (const Device *To = Devices.get(Between.ToDevice); From && To)
      std::tie(Of.Source, Of.Destination) = std::pair(From, To);
  }

  /// The runtime keeps a pattern's first few names apart, because it cannot
  /// know that more will follow.
  std::string rangeName(uint32_t Id) const {
    const std::string &Name = Source.Strings.get(Id);
    const std::string Pattern = format::splitRangeName(Name).Pattern;
    return format::joinRangeName(Into.RangePatterns.count(Pattern) ? Pattern
                                                                   : Name);
  }

  /// Ranges are visited in order of id, so a parent is added before its
  /// children.
  void addRanges() {
    constexpr size_t Deepest = 256;
    for (const auto &[Id, Record] : Source.Ranges) {
      const Range *Parent = Ranges.get(Record.Parent);
      const size_t Depth = Parent ? Parent->Depth + 1 : 1;
      Ranges[Id] = Parent;
      if (Depth > Deepest || Budget.isOverdrawn())
        continue;
      const std::string Name = rangeName(Record.Name);
      const Range &Unnested = *Into.UnnestedRanges.insert({Name}).first;
      Ranges[Id] = &*Into.Ranges.insert({Name, Parent, Depth, &Unnested}).first;
      Budget.charge(Ranges[Id]);
    }
  }

  /// Kokkos opens a range around each kernel, and names it by the label.
  void findLabels() {
    for (const auto &[Id, Operation] : Source.Operations)
      if (const Range *Own = Ranges.get(Operation.Range);
          Own && Operation.Kind == GPUINSTR_KIND_RANGE &&
          Source.Sites.get(Operation.Site).Api == "Kokkos::parallel" &&
          !isGeneratedLabel(Own->Name))
        Labels[Operation.Range] = &Own->Unnested->Name;
  }

  const std::string *labelOf(unsigned Kind, uint32_t RangeId) const {
    return Kind == GPUINSTR_KIND_KERNEL || Kind == GPUINSTR_KIND_MEMSET
               ? Labels.get(RangeId)
               : nullptr;
  }

  void addDevices() {
    for (const auto &[Id, Record] : Source.Devices) {
      // Skip a device that was never used: the driver failed to start, or has
      // no such device.
      if (!Record.Name && !Record.BusyNs)
        continue;
      const Device New{Record.Family, Record.Ordinal,
                       Source.Strings.get(Record.Name), Record.Uuid,
                       Owner.Host};
      Device *&Known = KnownDevices[identityOf(New)];
      Device &Shared =
          *(Known = Known ? Known : &Into.Devices.emplace_back(New));
      Owner.Devices.push_back(&Shared);
      // If another process used this device too, their work may have
      // overlapped.
      Shared.BusyIsEstimate |=
          Record.BusyIsUpperBound || (Shared.BusyNs && Record.BusyNs);
      Shared.BusyNs += Record.BusyNs;
      Devices[Id] = &Shared;
    }
    for (const auto &[DeviceId, Limits] :
         llvm::make_second_range(Source.Limits))
      if (Device *Known = Devices.get(DeviceId))
        Known->Limits.Measured = std::exchange(Known->Limits, Limits).Measured;
    for (const auto &[DeviceId, Rates] : llvm::make_second_range(Source.Peaks))
      if (Device *Known = Devices.get(DeviceId))
        Known->Limits.Measured = Rates;
  }

  const std::string &name(uint32_t Id) {
    const auto [Entry, IsNew] = Names.try_emplace(Id);
    if (IsNew)
      Entry->second = demangled(Source.Strings.get(Id));
    return Entry->second;
  }

  Subject subjectOf(const record::Operation &Operation) {
    if (Operation.IsOverflow && !std::exchange(HasOverflowed, true))
      Into.addGap(format::GapCause::Limit,
                  "there were too many distinct call paths and streams to keep "
                  "apart; the later ones are counted by site alone");
    Subject Result;
    Result.Kind = Operation.Kind;
    Result.Api = Source.Sites.get(Operation.Site).Api;
    const bool HasOwnName = Operation.Kind == GPUINSTR_KIND_KERNEL ||
                            Operation.Kind == GPUINSTR_KIND_COPY;
    Result.Name = HasOwnName ? name(Operation.Name) : Result.Api;
    if (Operation.Kind == GPUINSTR_KIND_RANGE) {
      const std::string &Recorded = Source.Strings.get(Operation.Name);
      Result.Name = rangeName(Operation.Name);
      Result.RecordedName = Recorded == Result.Name ? nullptr : &Recorded;
    }
    Result.InRange = Ranges.get(Operation.Range);
    Result.Label = labelOf(Operation.Kind, Operation.Range);
    Result.From = &Into.Origins.emplace_back(Places.locate(
        Source, Operation,
        Operation.Kind == GPUINSTR_KIND_KERNEL ? Result.Name : ""));
    Budget.charge(Operation, *Result.From);
    Budget.charge(Result);
    Result.Means = Operation.Means;
    Result.In = &Owner;
    Result.Rank = Owner.Rank;
    setRoute(Operation.Between, Result);
    Result.OnStream = Streams.get(Operation.Stream);
    Result.OnDevice = Devices.get(Operation.Device);
    return Result;
  }

  Subject subjectOf(const record::WorkTotals &Record, Subject Result) {
    if (Result.Kind != Record.Kind)
      Result.Name = Record.Kind == GPUINSTR_KIND_MEMSET ? "memset" : "";
    if (Result.Kind != Record.Kind || Record.Name)
      Result.Means.Direction = Record.Direction;
    // Work without a recorded call takes its API family from its device.
    if (const Device *On = Devices.get(Record.Device);
        On && Result.Means.Family == ApiFamily::Unknown)
      Result.Means.Family = On->Family;
    Result.Kind = Record.Kind;
    if (Record.Name)
      Result.Name = name(Record.Name);
    if (Record.CountsAsCall) {
      Result.OnStream = Streams.get(Record.Stream);
      Result.OnDevice = Devices.get(Record.Device);
      Result.InRange = Ranges.get(Record.Range);
    }
    setRoute(Record.Between, Result);
    Budget.charge(Result);
    return Result;
  }

  Shape shapeOf(const record::WorkTotals &Record) const {
    Shape Launch = Owner.Shapes.get(Record.Shape);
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

  Totals totalsOf(uint32_t Id, const Subject &Done) {
    const record::WorkTotals &Record = Source.WorkTotals.get(Id);
    Totals Sum = workTotals(Record, shapeOf(Record));
    if (Record.Kind == GPUINSTR_KIND_KERNEL)
      Sum.Counted = Counted.take(Record);
    if (const uint64_t Ns = Record.IsProfiled ? Counted.launchNs(Record) : 0)
      estimateCounted(Owner.CountedLaunchNs[Id] = Ns, Sum);
    if (Done.Source && Record.TouchesHost)
      markStaged(Sum);
    if (Done.isMapping() && !mayHaveMoved(Sum, Devices.get(Record.Device)))
      Sum.TimedBytes = Sum.TimedBytesNs = 0;
    return Sum;
  }

  void addOperation(uint32_t Id, const CallSide &Calls,
                    const std::vector<uint32_t> &WorkIds) {
    const record::Operation &Operation = Source.Operations.get(Id);
    Subject Called = Owner.CallSubjects[Id] = subjectOf(Operation);
    if (const auto [Launches, OldestNs] = Unfinished.get(Id); Launches)
      Into.UnfinishedLines.push_back(
          {Called, Launches,
           Owner.StartUnixNs - Into.StartUnixNs +
               minus(OldestNs, Source.Header.StartNs)});
    std::map<WorkName, Totals> WorkByName;
    std::map<std::string, uint8_t> ReplayedDirections;
    for (const uint32_t WorkId : WorkIds) {
      if (Budget.isOverdrawn())
        break;
      const record::WorkTotals &Record = Source.WorkTotals.get(WorkId);
      const Subject &Done = Owner.WorkSubjects[WorkId] =
          subjectOf(Record, Called);
      Totals Sum = totalsOf(WorkId, Done);
      if (Scaling)
        Scaling->scale(WorkId, Sum);
      if (Record.CountsAsCall) {
        Into.Rows.push_back({Done, Sum});
        ReplayedDirections[Done.Name] = Done.Means.Direction;
      } else {
        WorkByName[workNameOf(Done)].add(Sum);
      }
    }
    // Work whose name differs from the operation's gets its own row, and its
    // calls move to that row. The remaining calls keep the operation's name.
    Totals Rest = Calls.Sum;
    Totals RestWork;
    if (Scaling && Source.Sampling.get(1).UsesBursts &&
        !Scaling->hasSamplesOf(Id) && Called.Means.has(Trait::LaunchesGraph) &&
        !Operation.ExpectsWork)
      RestWork.Untimed = minus(Rest.Calls, Rest.Failed);
    for (auto &[Name, Sum] : WorkByName) {
      if (Name == workNameOf(Called)) {
        RestWork = Sum;
        continue;
      }
      Sum.CallsAreEstimate =
          Calls.Sum.CallsAreEstimate ||
          (Sum.Inferred && Sum.IsSampled && WorkByName.size() > 1);
      if (Sum.IsSampled && WorkByName.size() == 1 && Rest.Bytes)
        Sum.Bytes = Rest.Bytes;
      shareHostTime(Calls.Sum, Sum);
      Rest.Calls = minus(Rest.Calls, Sum.Calls);
      if (Rest.Bytes)
        Rest.Bytes = minus(*Rest.Bytes, Sum.Bytes.value_or(0));
      Into.Rows.push_back({Called, Sum});
      Subject &Named = Into.Rows.back().Of;
      std::tie(Named.Name, Named.Source, Named.Destination,
               Named.Means.Direction) = Name;
    }
    // In a recording that is still being written, the work may have been read
    // later than the calls, and so outnumber them.
    Rest.Calls = std::max(Rest.Calls, RestWork.Calls);
    if (!Rest.Calls && !Rest.Captured && !Rest.PeakBytes)
      return;
    if (!Rest.Calls && Called.Name.empty() && ReplayedDirections.size() == 1)
      std::tie(Called.Name, Called.Means.Direction) =
          *ReplayedDirections.begin();
    Into.Rows.push_back({Called, joined(Rest, RestWork, Calls, Operation)});
  }

  /// Combines the totals of some calls and of their work into one row's totals.
  /// `All` covers every call of the operation.
  static Totals joined(Totals Calls, Totals Work, const CallSide &All,
                       const record::Operation &Operation) {
    Calls.HostNs = Calls.HostMinNs = Calls.HostMaxNs = std::nullopt;
    Calls.HostIsEstimate = false;
    Work.Calls = 0;
    if (Calls.Bytes)
      Work.Bytes.reset();
    Work.add(Calls);
    if (Operation.ExpectsWork)
      Work.Untimed = minus(Work.Calls, Work.Failed + All.WithoutWork +
                                           Work.Timed + Work.Profiled);
    if (Work.IsSampled)
      Work.Inferred = std::exchange(Work.Untimed, 0);
    shareHostTime(All.Sum, Work);
    return Work;
  }

  const Recording &Source;
  Process &Owner;
  Locator &Places;
  DevicesByIdentity &KnownDevices;
  Profile &Into;
  ById<Device *> Devices;
  ById<const Stream *> Streams;
  ById<const Range *> Ranges;
  /// Keyed by the id of a range.
  ById<const std::string *> Labels;
  std::map<uint32_t, std::string> Names;
  const ById<UnfinishedLaunches> Unfinished = findUnfinished(Source);
  TextBudget Budget{Source};
  CounterReader Counted{Source, Places, Budget, Into};
  /// Local memory per thread, keyed by the ids of the kernel's name and of the
  /// device.
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> LocalBytes;
  std::optional<Estimates> Scaling;
  bool HasOverflowed = false;
};

} // namespace

void addRows(Process &Owner, Locator &Places, DevicesByIdentity &KnownDevices,
             Profile &Into) {
  RowBuilder(Owner, Places, KnownDevices, Into).run();
}

} // namespace gpuinstr
