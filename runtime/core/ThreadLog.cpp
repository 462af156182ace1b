#include "core/ThreadLog.h"

#include "contract/SiteText.h"
#include "core/Operations.h"
#include "core/Sanitizers.h"

#include <algorithm>

namespace gpuinstr {
namespace {

bool isLaunch(const gpuinstr_probe &Probe) {
  return (Probe.kind == GPUINSTR_KIND_KERNEL ||
          (Probe.flags & GPUINSTR_LAUNCHES_GRAPH)) &&
         !(Probe.flags & GPUINSTR_ADDS_GRAPH_NODE);
}

template <typename... Words>
uint64_t hashOf(const char *Site, const CallPath &Path, Words... Facts) {
  std::array<uint64_t, 2> SiteId{};
  static_assert(sizeof SiteId == site::IdLength);
  std::memcpy(SiteId.data(), Site, sizeof SiteId);
  return sumHash(SiteId[0], SiteId[1], Facts..., Path.Hash);
}

/// Hashes the site, the call path and every field of the call that operationOf
/// reads.
uint64_t hashOfCall(const Call &Open, const char *Site, const CallPath &Path) {
  return hashOf(Site, Path, Open.Name, Open.Range, Open.Kind, Open.Flags,
                reinterpret_cast<uintptr_t>(Open.Stream),
                reinterpret_cast<uintptr_t>(Open.Device),
                Open.Between.FromDevice, Open.Between.ToDevice,
                uint64_t{Open.Likeness} << 2 | uint64_t{Open.IsByName} << 1 |
                    uint64_t{Open.IsTimedWhole});
}

/// Looks up a counter in the cache. After a dlclose, the same addresses may
/// belong to another library, so the key must include the number of unloads.
/// Reading that number takes the loader's lock, so it is done only for a path
/// through a library that can be unloaded. An unwound path's hash has it
/// already.
template <typename LookUp>
Counter *cachedCounter(HashCache<Counter *> &Cache, const CallPath &Path,
                       uint64_t Hash, LookUp Slowly) {
  Counter *Found = Cache.get(Hash, Slowly);
  if (__builtin_expect(Found && Found->PathMayBeUnloaded && !Path.Unwound, 0))
    return Cache.get(sumHash(Hash, os::modulesUnloaded()), Slowly);
  return Found;
}

void addHostTime(format::CallTotalsRecord &Totals, uint64_t Ns,
                 uint32_t Weight) {
  Totals.HostNs += Ns * Weight;
  Totals.HostWeight += Weight;
  Totals.MinHostNs = std::min(Totals.MinHostNs, Ns);
  Totals.MaxHostNs = std::max(Totals.MaxHostNs, Ns);
}

} // namespace

ThreadLog::ThreadLog(const SharedLog &Shared, format::ThreadRecord &Slot)
    : Shared(Shared), Slot(Slot),
      IsLight(Shared.File.mode() == format::Mode::Light),
      LetsWrapperEndCalls(!sanitizers::arePresent()),
      Events(Shared.File, Slot.Id, Slot.LostEvents),
      Ranges(Shared.Ranges, Slot.Id), Writer(Shared.File) {}

void ThreadLog::adopt(ThreadState &Own) {
  HolderState = &Own;
  Holder = os::threadMark();
  Stack = {os::threadStack()};
  Depth = 0;
  Launches = {};
  Ranges.clear();
  Slot.SystemId = static_cast<uint32_t>(os::threadId());
  Events.write(format::EventKind::ThreadStart, os::monotonicNs(), LastSequence,
               0, Slot.SystemId);
}

Call *ThreadLog::openAt(gpuinstr_probe &Probe, uintptr_t Mark) {
  // Drop the calls whose stack frames are gone. A call that was left by longjmp
  // or an exception is never closed.
  while (Depth && Calls[Depth - 1].StackMark <= Mark)
    --Depth;
  if (Depth == Calls.size()) {
    Shared.File.countLoss(format::Loss::Calls);
    return nullptr;
  }
  // Copy a blank Call instead of zeroing one, because GCC would zero it with a
  // string instruction (rep stos), which has a high start-up cost.
  static constexpr Call Blank;
  Call &Open = Calls[Depth++] = *opaque(&Blank);
  Open.Probe = &Probe;
  Open.StackMark = Mark;
  Open.Kind = Probe.kind;
  Open.Flags = Probe.flags;
  Probe.token = Depth;
  return &Open;
}

GPUINSTR_HOT_PATH void ThreadLog::count(Call &Open, const char *Site,
                                        const CallPath &Path) {
  Open.Range = Open.IsByName ? 0 : Ranges.current();
  countIn(Open, Site, Path);
  if (Open.Ignored || !Open.Counted)
    return;
  Open.Weight = Open.HostWeight = 1;
  if (IsLight)
    chooseSample(Open);
  if (Open.Counted->Pending.Record && !Shared.Waits.deviceFailed())
    addPending(Open);
}

void ThreadLog::chooseSample(Call &Open) {
  Counter &Own = *Open.Counted;
  if (!Open.ByBursts && !Open.IsTimedWhole && Shared.Traced.isActive() &&
      givesCudaWork(*Open.Probe))
    chooseByBursts(Open, Own);
  if (Open.ByBursts) {
    if (!Open.Cuda.Unprobed)
      LastProbedName = Open.Name;
    Open.Weight = Open.Chosen.Weight;
  } else if (Open.hasOwnWork()) {
    Open.Weight = Own.Samples.next();
    Open.ChosenNs = Open.Weight || Own.Samples.isDue() ? Time.now() : 0;
  }
  // Light mode takes the host time only of sampled or blocking calls, because
  // two clock reads would be half the cost of a launch's probe.
  Open.HostWeight = Open.Flags & GPUINSTR_BLOCKS ? 1 : Open.Weight;
}

void ThreadLog::chooseByBursts(Call &Open, Counter &Kind) {
  Open.ByBursts = true;
  if (Shared.Recording.isHeld()) {
    Open.Chosen = Shared.Traced.aside();
    return;
  }
  Open.Chosen = Shared.Traced.choose(Kind.CertainLeft);
  if (Open.Chosen.Weight && Kind.CertainLeft)
    --Kind.CertainLeft;
  if (Open.Chosen.Weight || Open.Chosen.IsControl)
    Open.ChosenNs = Time.now();
}

bool ThreadLog::countUnlessSampled(Call &Open, const char *Site) {
  static const CallPath None{};
  Open.IsByName = true;
  Counter *Kind = CountersByCall.get(hashOfCall(Open, Site, None), [&] {
    return counterFor(Open, Site, None);
  });
  if (Kind)
    chooseByBursts(Open, *Kind);
  Open.IsByName = Kind && !Open.Chosen.Weight;
  if (Open.IsByName)
    count(Open, Site, None);
  return Open.IsByName;
}

bool ThreadLog::repeatUnlessSampled(const Shortcut &Known) {
  Counter &Own = *Known.Counted;
  if (Own.CertainLeft || !Shared.Traced.skip())
    return false;
  ++Own.Totals.Calls;
  if (Own.Pending.Record) {
    Own.Pending.add(Own.Pending.allFinished(), Known.Stream,
                    ++Slot.LastActiveNs);
    Own.Pending.setStart(Slot.LastActiveNs);
    Own.Pending.issued();
  }
  return true;
}

void ThreadLog::addSamplingCost(const Call &Open) {
  // A first call also stores its path, and may load its module. That happens
  // once, however often samples are taken.
  constexpr uint64_t MostOwnNs = 20'000;
  constexpr uint64_t MostSwitchNs = 2'000'000;
  // Tracing delays the device by about this much for each piece of work.
  constexpr uint64_t DeviceDelayNs = 1000;
  DriverCost &InDriver =
      Open.Flags & GPUINSTR_LAUNCHES_GRAPH ? OfGraphs : OfCalls;
  const uint64_t CallNs = Open.EndNs - Open.StartNs;
  const bool IsComparable =
      !(Open.Flags & GPUINSTR_BLOCKS) &&
      (Open.ByBursts || Open.Probe->backend == GPUINSTR_BACKEND_OPENCL);
  if (!Open.Weight) {
    if (IsComparable)
      InDriver.addUnsampled(CallNs);
    return;
  }
  uint64_t Ns = std::min(Open.StartNs - Open.ChosenNs, MostOwnNs) +
                std::min(Time.now() - Open.EndNs, MostOwnNs);
  if (IsComparable && Open.Chosen.IsFirst)
    Ns += InDriver.excess(CallNs, MostSwitchNs);
  else if (IsComparable)
    Ns +=
        Open.Chosen.IsCertain ? InDriver.usual() : InDriver.addSampled(CallNs);
  Shared.Cost.add(std::max(Ns, Open.ByBursts ? DeviceDelayNs : 0));
}

void ThreadLog::addPending(Call &Open) {
  PendingLaunches &Pending = Open.Counted->Pending;
  Open.IsPending = true;
  Open.NeedsContext = Pending.allFinished();
  // Light mode seldom reads the clock, so stamp the launch 1 ns after the
  // thread's last time, to keep the order.
  Pending.add(Open.NeedsContext, Open.Stream, ++Slot.LastActiveNs);
}

uint64_t ThreadLog::shortcutKey(const gpuinstr_probe &Probe, const char *Site,
                                const CallPath &Path) {
  // The probe's kind is not hashed, because the site determines it.
  return hashOf(Site, Path, Probe.object, Probe.stream, Probe.direction,
                Probe.flags, Ranges.current());
}

bool ThreadLog::repeat(gpuinstr_probe &Probe, const Shortcut &Known) {
  if (!IsLight) {
    repeatOpened(Probe, Known);
    return true;
  }
  Counter &Own = *Known.Counted;
  // CUPTI's callback would take a call that is not open for one without a
  // probe.
  if (Shared.Traced.isActive()) {
    if (Own.CertainLeft || Shared.Recording.isHeld() || !Shared.Traced.skip())
      return false;
    LastProbedName = Known.Name;
    repeatOpened(Probe, Known);
    return true;
  }
  if (Own.Samples.isDue() || (Own.Pending.Record && Own.Pending.allFinished()))
    return false;
  Own.Samples.next();
  ++Own.Totals.Calls;
  if (Own.Pending.Record) {
    Own.Pending.add(false, Known.Stream, ++Slot.LastActiveNs);
    if (LetsWrapperEndCalls)
      Own.Pending.leaveIssueTo(Probe);
  }
  Probe.token = reinterpret_cast<uintptr_t>(&Own);
  return true;
}

GPUINSTR_HOT_PATH void ThreadLog::repeatOpened(gpuinstr_probe &Probe,
                                               const Shortcut &Known) {
  Call *Open = openAt(Probe, reinterpret_cast<uintptr_t>(Probe.frame));
  if (!Open)
    return;
  Open->Stream = Known.Stream;
  Open->Device = Known.Device;
  Open->Name = Known.Name;
  Open->Range = Known.Range;
  Open->Counted = Known.Counted;
  Open->Id = {Known.Counted->Totals.Operation, Slot.Id, ++LastSequence};
  Open->Weight = Open->HostWeight = IsLight ? 0 : 1;
  Open->IsRepeat = true;
  ++Known.Counted->Totals.Calls;
  if (Known.Counted->Pending.Record)
    addPending(*Open);
  startClock(*Open);
}

void ThreadLog::startClock(Call &Open) {
  if (!Open.HostWeight && !Open.NeedsContext && !Open.ChosenNs)
    return;
  Slot.LastActiveNs = Open.StartNs = Time.now();
  if (Open.IsPending)
    Open.Counted->Pending.setStart(Open.StartNs);
}

void ThreadLog::countIn(Call &Open, const char *Site, const CallPath &Path) {
  Open.Counted =
      cachedCounter(CountersByCall, Path, hashOfCall(Open, Site, Path),
                    [&] { return counterFor(Open, Site, Path); });
  // An ignored call still gets an operation, because it may add a graph node
  // that is replayed after recording resumes.
  Open.Excluded = Site[0] == site::ExcludedMark;
  Open.Ignored = Open.Excluded || !Shared.Recording.isOpen();
  Open.Id = {Open.Counted ? Open.Counted->Totals.Operation : 0, Slot.Id,
             ++LastSequence};
  if (Open.Ignored)
    ++Slot.IgnoredCalls;
  else if (Open.Counted)
    ++Open.Counted->Totals.Calls;
  else
    Shared.File.countLoss(format::Loss::Calls);
}

Counter *ThreadLog::counterFor(const Call &Open, const char *Site,
                               const CallPath &Path) {
  Counter *Found = counterFor(operationOf(Open, Site, IsLight), Site, Path);
  if (Found && isLaunch(*Open.Probe) && !Found->Pending.Record)
    Found->Pending.Record = Writer.append(format::PendingRecord{
        Found->Totals.Operation, Slot.Id, 0, 0, 0, 0, {}});
  return Found;
}

Counter *ThreadLog::counterFor(format::OperationRecord Operation,
                               const char *Site, const CallPath &Path) {
  const CallPaths::Interned Stored = Shared.Paths.intern(Path);
  Operation.Site = Shared.Names.site(Site);
  Operation.Path = Stored.Id;
  Counter *Found = counterFor(Shared.Names.operation(Operation));
  if (Found)
    Found->PathMayBeUnloaded |= Stored.MayBeUnloaded;
  return Found;
}

Counter *ThreadLog::counterFor(uint32_t Id) {
  if (const auto Known = CountersByOperation.find(Id);
      Known != CountersByOperation.end())
    return &Known->second;
  format::CallTotalsRecord Empty{};
  Empty.Operation = Id;
  Empty.Thread = Slot.Id;
  Empty.MinHostNs = UINT64_MAX;
  format::CallTotalsRecord *Totals = Id ? Writer.append(Empty) : nullptr;
  if (!Totals)
    return nullptr;
  const auto Phase = static_cast<uint32_t>(mixHash(Id, os::monotonicNs()));
  return &CountersByOperation
              .try_emplace(Id, *Totals, Phase, Shared.Cost.budgetInMillionths())
              .first->second;
}

GPUINSTR_HOT_PATH void ThreadLog::close(Call &Open) {
  Depth = &Open - Calls.data();
  if (!Open.Counted || Open.Ignored)
    return;
  const gpuinstr_probe &Probe = *Open.Probe;
  const uint64_t Bytes = Open.Counted->addOutcome(
      Probe, Open.Captured || (Probe.flags & GPUINSTR_ADDS_GRAPH_NODE),
      Open.IsPending);
  if (Open.ChosenNs)
    addSamplingCost(Open);
  if (!Open.HostWeight)
    return;
  const uint64_t Ns = Open.EndNs - Open.StartNs;
  addHostTime(Open.Counted->Totals, Ns, Open.HostWeight);
  Slot.LastActiveNs = Open.EndNs;
  const bool MovesOwnership =
      (Probe.kind == GPUINSTR_KIND_ALLOC || Probe.kind == GPUINSTR_KIND_FREE) &&
      !(Probe.flags & GPUINSTR_ADDRESS_LIST);
  Events.write(format::EventKind::Call, Open.StartNs, Open.Id.Sequence, Ns,
               Open.Id.Operation, Bytes, format::zigzag(Probe.status),
               MovesOwnership ? Probe.address : Open.ProducedEvent);
}

void ThreadLog::countInitialCopy(const Call &Allocation) {
  if (!Allocation.Counted || Allocation.Ignored)
    return;
  format::OperationRecord Copy =
      Shared.Names.operationWithId(Allocation.Id.Operation);
  Copy.CallKind = GPUINSTR_KIND_COPY;
  Copy.Name = name(directionName(GPUINSTR_DIRECTION_HTOD));
  Copy.Means.Direction = GPUINSTR_DIRECTION_HTOD;
  Counter *Own = counterFor(Shared.Names.operation(Copy));
  if (!Own) {
    Shared.File.countLoss(format::Loss::Calls);
    return;
  }
  ++Own->Totals.Calls;
  Own->Totals.Bytes += Allocation.Probe->bytes;
}

HostCall ThreadLog::countHostCall(const char *Site, const CallPath &Path,
                                  const format::OperationRecord &Facts,
                                  uint64_t Ticks) {
  followWindow();
  if (Site[0] == site::ExcludedMark || !Shared.Recording.isOpen()) {
    ++Slot.IgnoredCalls;
    return {nullptr, ++LastSequence, timeAt(Ticks), 0};
  }
  const uint32_t Range = Ranges.current();
  Counter *Own =
      cachedCounter(CountersByHostCall, Path,
                    hashOf(Site, Path, Facts.Flags, Facts.Device, Range), [&] {
                      format::OperationRecord Operation = Facts;
                      Operation.Range = Range;
                      Operation.Means.Traits = meaningAt(Site).Traits;
                      Counter *New = counterFor(Operation, Site, Path);
                      Ticks = os::ticks();
                      return New;
                    });
  format::CallTotalsRecord *Totals = Own ? &Own->Totals : nullptr;
  if (Totals)
    ++Totals->Calls;
  else
    Shared.File.countLoss(format::Loss::Calls);
  return {Totals, ++LastSequence, timeAt(Ticks), 0};
}

void ThreadLog::addMessage(const HostCall &In, const MessageEvent &Passed) {
  Events.write(format::EventKind::Message, In.StartNs, In.Sequence,
               In.EndNs - In.StartNs, In.operation(), Passed.Bytes, 0, 0,
               Passed.Channel, Passed.Peer, Passed.Tag, Passed.PostedNs);
}

void ThreadLog::endHostCall(const HostCall &Done, int64_t Status,
                            uint64_t Bytes, const MessageEvent &Passed) {
  if (!Done.Totals)
    return;
  if (Status != 0) {
    ++Done.Totals->Failed;
    Done.Totals->LastError = Status;
  }
  Done.Totals->Bytes += Bytes;
  const uint64_t Ns = Done.EndNs - Done.StartNs;
  addHostTime(*Done.Totals, Ns, 1);
  if (Passed.isSet())
    Events.write(format::EventKind::Call, Done.StartNs, Done.Sequence, Ns,
                 Done.operation(), Bytes, 0, 0, Passed.Channel, Passed.Peer,
                 Passed.Tag, Passed.PostedNs);
  else
    Events.write(format::EventKind::Call, Done.StartNs, Done.Sequence, Ns,
                 Done.operation(), Bytes, format::zigzag(Status));
}

void ThreadLog::addBytes(uint32_t Operation, uint64_t Bytes) {
  if (Counter *Own = Operation ? RecentByOperation.get(
                                     sumHash(Operation),
                                     [&] { return counterFor(Operation); })
                               : nullptr)
    Own->Totals.Bytes += Bytes;
}

OpenRange ThreadLog::beginRange(const char *Site, std::string_view Name,
                                const CallPath &Path) {
  followWindow();
  const bool HoldsWindow = Shared.Recording.enterRange(Name);
  gpuinstr_probe Probe{};
  Probe.kind = GPUINSTR_KIND_RANGE;
  Call Begun;
  Begun.Probe = &Probe;
  Begun.Kind = Probe.kind;
  const uint32_t Parent = Ranges.current();
  const Catalog::NamedRange Named =
      RangesByNameAndParent.get(mixHash(0, hashText(Name), Parent), [&] {
        return Shared.Names.range(Name, Parent);
      });
  Begun.Name = Named.Name;
  Begun.Range = Named ? Named.Id : Parent;
  if (Named)
    countIn(Begun, Site, Path);
  Slot.LastActiveNs = Time.now();
  return {Begun.Range,
          nullptr,
          {Begun.Ignored ? 0 : Begun.Id.Operation, Slot.Id, Begun.Id.Sequence},
          Slot.LastActiveNs,
          Shared.CollectionNs,
          Named.IsPattern ? format::splitRangeName(Name).Numbers
                          : format::RangeNameNumbers(),
          HoldsWindow};
}

void ThreadLog::endRange(const OpenRange &Range) {
  Slot.LastActiveNs = Time.now();
  if (Range.HoldsWindow)
    Shared.Recording.leaveRange();
  // Add the time to this thread's totals, even if another thread began the
  // range and counted it.
  Counter *Own = counterFor(Range.Call.Operation);
  if (!Own)
    return;
  const uint64_t Ns = Slot.LastActiveNs - Range.StartNs;
  addHostTime(Own->Totals,
              Ns - std::min(Ns, Shared.CollectionNs - Range.CollectionNs), 1);
  const auto [First, Second, Third, Fourth] = Range.Numbers;
  Events.write(First ? format::EventKind::NumberedRange
                     : format::EventKind::Call,
               Range.StartNs, ++LastSequence, Ns, Range.Call.Operation, First,
               Second, Third, Fourth);
}

} // namespace gpuinstr
