#include "core/ThreadLog.h"

#include "core/Hash.h"
#include "gpuinstr/SiteText.h"

#include <algorithm>

namespace gpuinstr {
namespace {

constexpr size_t LargestCache = 1 << 14;

format::OperationRecord operationOf(const Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  format::OperationRecord Operation{};
  Operation.Name = Open.Name;
  Operation.Stream = Open.Stream;
  Operation.Range = Open.Range;
  Operation.Device = Open.Device ? Open.Device->Id : 0;
  Operation.CallKind = static_cast<uint16_t>(Probe.kind);
  if (expectsWork(Probe))
    Operation.Flags |= format::ExpectsWork;
  if (Probe.flags & GPUINSTR_HAS_BYTES)
    Operation.Flags |= format::KnowsBytes;
  if (!Open.Name &&
      (Probe.kind == GPUINSTR_KIND_KERNEL || Probe.kind == GPUINSTR_KIND_COPY))
    Operation.Flags |= format::NamedByWork;
  return Operation;
}

void addHostTime(format::CallTotalsRecord &Totals, uint64_t Ns) {
  Totals.HostNs += Ns;
  Totals.MinHostNs = std::min(Totals.MinHostNs, Ns);
  Totals.MaxHostNs = std::max(Totals.MaxHostNs, Ns);
}

/// A copy within the host's memory never reaches the device.
bool isWithoutWork(const gpuinstr_probe &Probe) {
  return ((Probe.flags & GPUINSTR_HAS_BYTES) && Probe.bytes == 0) ||
         Probe.direction == GPUINSTR_DIRECTION_HTOH;
}

} // namespace

bool expectsWork(const gpuinstr_probe &Probe) {
  return !(Probe.flags & GPUINSTR_NEVER_TIMED) &&
         (Probe.kind == GPUINSTR_KIND_KERNEL ||
          Probe.kind == GPUINSTR_KIND_COPY ||
          Probe.kind == GPUINSTR_KIND_MEMSET);
}

ThreadLog::ThreadLog(const SharedLog &Shared, format::ThreadRecord &Slot)
    : Shared(Shared), Slot(Slot), Writer(Shared.File),
      Events(Shared.File, Slot.Id) {}

void ThreadLog::adopt() {
  Stack = os::threadStack();
  Depth = 0;
  Launches = {};
  Pushed.clear();
  UntrackedPushes = 0;
  Events.write(format::EventKind::ThreadStart, os::monotonicNs(), LastSequence,
               {0, os::threadId()});
}

Call *ThreadLog::open(gpuinstr_probe &Probe) {
  // A call that was left by longjmp or an exception never ends.
  const auto Mark = reinterpret_cast<uintptr_t>(Probe.frame);
  while (Depth && Calls[Depth - 1].StackMark <= Mark)
    --Depth;
  if (Depth == Calls.size()) {
    Shared.File.countLoss(format::Loss::Calls);
    return nullptr;
  }
  Call &Open = Calls[Depth++] = {};
  Open.Probe = &Probe;
  Open.StackMark = Mark;
  Open.Kind = Probe.kind;
  Open.Flags = Probe.flags;
  Probe.token = Depth;
  return &Open;
}

Call *ThreadLog::find(const gpuinstr_probe &Probe) {
  if (Probe.token == 0 || Probe.token > Depth ||
      Calls[Probe.token - 1].Probe != &Probe)
    return nullptr;
  return &Calls[Probe.token - 1];
}

void ThreadLog::count(Call &Open, const char *Site, const CallPath &Path) {
  Open.Range = currentRange();
  countIn(Open, Site, Path);
}

void ThreadLog::countIn(Call &Open, const char *Site, const CallPath &Path) {
  format::OperationRecord Operation = operationOf(Open);
  uint64_t Hash =
      hashBytes(&Operation, sizeof Operation,
                hashBytes(Site, site::IdLength, Path.ModuleGeneration));
  for (size_t I = 0; I < Path.Depth; ++I)
    Hash = mixHash(Hash, Path.Addresses[I]);
  if (const auto Known = TotalsByCallHash.find(Hash);
      Known != TotalsByCallHash.end()) {
    Open.Totals = Known->second;
  } else {
    if (TotalsByCallHash.size() == LargestCache)
      TotalsByCallHash.clear();
    Operation.Site = Shared.Names.site(Site);
    Operation.Path = Shared.Paths.intern(Path);
    Open.Totals = TotalsByCallHash[Hash] =
        totalsFor(Shared.Names.operation(Operation));
  }
  // An ignored call keeps its operation: its graph node may outlast the pause.
  Open.Excluded = Site[0] == site::ExcludedMark;
  Open.Ignored =
      Open.Excluded || !Shared.Recording.load(std::memory_order_relaxed);
  Open.Id = {Open.Totals ? Open.Totals->Operation : 0, Slot.Id, ++LastSequence};
  if (Open.Ignored)
    ++Slot.IgnoredCalls;
  else if (Open.Totals)
    ++Open.Totals->Calls;
  else
    Shared.File.countLoss(format::Loss::Calls);
  Slot.LastActiveNs = Open.StartNs = os::monotonicNs();
}

format::CallTotalsRecord *ThreadLog::totalsFor(uint32_t Id) {
  if (!Id)
    return nullptr;
  format::CallTotalsRecord *&Totals = TotalsByOperation[Id];
  if (!Totals) {
    format::CallTotalsRecord Empty{};
    Empty.Operation = Id;
    Empty.Thread = Slot.Id;
    Empty.MinHostNs = UINT64_MAX;
    Totals = Writer.append(Empty);
  }
  return Totals;
}

void ThreadLog::close(Call &Open) {
  Depth = &Open - Calls.data();
  if (!Open.Totals || Open.Ignored)
    return;
  const gpuinstr_probe &Probe = *Open.Probe;
  format::CallTotalsRecord &Totals = *Open.Totals;
  uint64_t Bytes = 0;
  if (Probe.status != 0) {
    ++Totals.Failed;
    Totals.LastError = Probe.status;
  } else if (Open.Captured || (Probe.flags & GPUINSTR_ADDS_GRAPH_NODE)) {
    ++Totals.Captured;
  } else {
    Bytes = Probe.bytes;
    Totals.Bytes += Bytes;
    Totals.WithoutWork += isWithoutWork(Probe) ? 1 : 0;
  }
  const uint64_t Ns = Open.EndNs - Open.StartNs;
  addHostTime(Totals, Ns);
  Slot.LastActiveNs = Open.EndNs;
  const bool MovesOwnership =
      Probe.kind == GPUINSTR_KIND_ALLOC || Probe.kind == GPUINSTR_KIND_FREE;
  Events.write(format::EventKind::Call, Open.StartNs, Open.Id.Sequence,
               {Ns, Open.Id.Operation, Bytes, format::zigzag(Probe.status),
                MovesOwnership ? Probe.address : 0});
}

uint32_t ThreadLog::currentRange() {
  return Shared.Ranges.current(Slot.Id,
                               Pushed.empty() ? nullptr : &Pushed.back());
}

OpenRange ThreadLog::beginRange(const char *Site, std::string_view Name,
                                const CallPath &Path) {
  gpuinstr_probe Probe{};
  Probe.kind = GPUINSTR_KIND_RANGE;
  Call Begun;
  Begun.Probe = &Probe;
  const uint32_t Parent = currentRange();
  const uint32_t NameId = name(Name);
  if (RangesByNameAndParent.size() == LargestCache)
    RangesByNameAndParent.clear();
  uint32_t &Id = RangesByNameAndParent[uint64_t{NameId} << 32 | Parent];
  if (!Id)
    Id = Shared.Names.range(NameId, Parent);
  Begun.Name = NameId;
  Begun.Range = Id;
  if (Id == Parent)
    return {Id, nullptr, {0, Slot.Id, 0}, os::monotonicNs()};
  countIn(Begun, Site, Path);
  if (Begun.Ignored)
    Begun.Id.Operation = 0;
  return {Id, nullptr, Begun.Id, Begun.StartNs};
}

void ThreadLog::endRange(const OpenRange &Range) {
  // This thread's own totals, although another may have counted the range.
  format::CallTotalsRecord *Totals = totalsFor(Range.Call.Operation);
  if (!Totals)
    return;
  Slot.LastActiveNs = os::monotonicNs();
  const uint64_t Ns = Slot.LastActiveNs - Range.StartNs;
  addHostTime(*Totals, Ns);
  Events.write(format::EventKind::Call, Range.StartNs, ++LastSequence,
               {Ns, Range.Call.Operation});
}

void ThreadLog::pushRange(const OpenRange &Range) {
  constexpr size_t Deepest = 256;
  if (Pushed.size() < Deepest)
    Pushed.push_back(Range);
  else
    ++UntrackedPushes;
}

bool ThreadLog::popRange(const void *Domain) {
  if (UntrackedPushes) {
    --UntrackedPushes;
    return true;
  }
  const auto Innermost =
      std::find_if(Pushed.rbegin(), Pushed.rend(),
                   [&](const OpenRange &R) { return R.Domain == Domain; });
  if (Innermost == Pushed.rend())
    return false;
  endRange(*Innermost);
  Pushed.erase(std::next(Innermost).base());
  return true;
}

uint32_t ThreadLog::name(std::string_view Text) {
  const uint64_t Hash = hashText(Text);
  if (const auto Known = NamesByHash.find(Hash); Known != NamesByHash.end())
    return Known->second;
  if (NamesByHash.size() == LargestCache)
    NamesByHash.clear();
  const uint32_t Id = Shared.Names.string(Text);
  return NamesByHash[Hash] = Id;
}

} // namespace gpuinstr
