#include "core/Allocations.h"

#include <algorithm>

namespace gpuinstr {

void Allocations::beginFree(const Call &Open, FreedBlocks &Undo) {
  Undo.By = &Open;
  Undo.Blocks.clear();
  const std::lock_guard Guard(Lock);
  release(Open.Probe->address, &Undo);
}

void Allocations::undoFree(const Call &Open, FreedBlocks &Undo) {
  // A free in a static destructor gets this once CUDA has freed everything.
  constexpr int64_t CudaIsShuttingDown = 4;
  if (Undo.By != &Open || Open.Probe->status == CudaIsShuttingDown)
    return;
  const std::lock_guard Guard(Lock);
  for (const auto &[Address, Before] : Undo.Blocks)
    if (const auto Known = Live.find(Address); Known != Live.end())
      ++Known->second.References;
    else
      insert(Address, Before);
}

void Allocations::addView(uint64_t View, uint64_t Parent) {
  const std::lock_guard Guard(Lock);
  if (const auto Stale = Live.find(View); Stale != Live.end())
    remove(Stale);
  const auto Viewed = Live.find(Parent);
  if (Viewed == Live.end())
    return;
  ++Viewed->second.References;
  insert(View, {0, nullptr, nullptr, 1, false, false, Parent});
}

void Allocations::endChange(const Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  const std::lock_guard Guard(Lock);
  if (allocates(Probe)) {
    add(Open);
  } else if (Probe.flags & GPUINSTR_ADDRESS_LIST) {
    const auto *List = reinterpret_cast<void *const *>(Probe.address);
    for (uint64_t I = 0; I < Probe.source; ++I)
      release(reinterpret_cast<uintptr_t>(List[I]));
  } else if (Probe.flags & GPUINSTR_RETAINS_MEMORY) {
    if (const auto Known = Live.find(Probe.address); Known != Live.end())
      ++Known->second.References;
  } else if (Open.Device) {
    // Resetting a CUDA device frees all its memory.
    for (auto Next = Live.begin(); Next != Live.end();)
      Next = Next->second.Pool && Next->second.Pool->Device == Open.Device->Id
                 ? remove(Next)
                 : std::next(Next);
  }
}

void Allocations::add(const Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  if (!Probe.address || !Probe.bytes || Open.Excluded)
    return;
  // Its earlier use was freed where no probe saw it.
  if (const auto Stale = Live.find(Probe.address); Stale != Live.end())
    remove(Stale);
  const uint32_t Device = Open.Device && Probe.backend == GPUINSTR_BACKEND_CUDA
                              ? Open.Device->Id
                              : 0;
  format::MemoryPoolRecord *&Pool = PoolsByDevice[Device];
  if (!Pool)
    Pool = Names.define(format::MemoryPoolRecord{0, Device, 0, 0, 0});
  format::MemoryRecord *Owner =
      Pool ? ownerRecord(Open.Id.Operation, Pool->Id) : nullptr;
  if (!Owner)
    return;
  const bool IsManaged = Probe.memory == GPUINSTR_MEMORY_MANAGED;
  if (IsManaged)
    HasManaged = true;
  insert(Probe.address, {Probe.bytes, Owner, Pool, 1, IsManaged,
                         !(Probe.flags & GPUINSTR_GIVES_HANDLE), 0});
}

void Allocations::insert(uint64_t Address, const MemoryBlock &New) {
  if (New.HasAddress) {
    Regions[Address] = {Address, Address + New.Bytes, New.Pool->Device, true,
                        New.IsManaged};
    ++RegionsVersion;
  }
  change(Live[Address] = New, static_cast<int64_t>(New.Bytes));
}

void Allocations::release(uint64_t Address, FreedBlocks *Undo) {
  // The last release of a view releases its parent in turn.
  for (auto Known = Live.find(Address); Known != Live.end();) {
    if (Undo)
      Undo->Blocks.emplace_back(*Known);
    if (--Known->second.References != 0)
      return;
    const uint64_t Parent = Known->second.Parent;
    remove(Known);
    Known = Live.find(Parent);
  }
}

Allocations::Blocks::iterator Allocations::remove(Blocks::iterator Entry) {
  constexpr size_t MostFreed = 4096;
  const auto &[Address, Freed] = *Entry;
  change(Freed, -static_cast<int64_t>(Freed.Bytes));
  if (Freed.IsManaged) {
    if (FreedManaged.size() == MostFreed)
      FreedManaged.pop_front();
    FreedManaged.push_back(
        {Address, Freed.Bytes, Freed.Owner, os::monotonicNs()});
  }
  if (Regions.erase(Address))
    ++RegionsVersion;
  return Live.erase(Entry);
}

Region Allocations::regionAround(uint64_t Address) {
  const std::lock_guard Guard(Lock);
  const auto After = Regions.upper_bound(Address);
  const Region Before =
      After == Regions.begin() ? Region{} : std::prev(After)->second;
  if (Address < Before.End)
    return Before;
  return {Before.End, After == Regions.end() ? UINT64_MAX : After->first, 0,
          false, false};
}

/// A line's share of the peak is saved only when it first changes after that
/// peak, so a new peak costs the same however many lines there are.
void Allocations::change(const MemoryBlock &Changed, int64_t Bytes) {
  if (!Changed.Owner)
    return;
  format::MemoryRecord &Owner = *Changed.Owner;
  format::MemoryPoolRecord &Pool = *Changed.Pool;
  if (Owner.PeakNumber != Pool.PeakNumber) {
    Owner.BytesAtPeak = Owner.LiveBytes;
    Owner.PeakNumber = Pool.PeakNumber;
  }
  Owner.LiveBytes += Bytes;
  Pool.LiveBytes += Bytes;
  if (Pool.LiveBytes > Pool.PeakBytes) {
    Pool.PeakBytes = Pool.LiveBytes;
    ++Pool.PeakNumber;
  }
  if (Levels.enabled())
    Levels.write(format::EventKind::Memory, os::monotonicNs(), 0, 0, Pool.Id,
                 Pool.LiveBytes);
}

format::MemoryRecord *Allocations::ownerRecord(uint32_t Operation,
                                               uint32_t Pool) {
  format::MemoryRecord *&Owner = Owners[{Operation, Pool}];
  if (!Owner)
    Owner =
        Names.define(format::MemoryRecord{0, Operation, Pool, 0, 0, 0, 0, {}});
  return Owner;
}

void Allocations::addManagedActivity(uint64_t Address, uint64_t AtNs,
                                     const format::ManagedActivity &More) {
  // The driver reports whole pages, which may start before a small block.
  const uint64_t Page = os::pageSize();
  const auto Holds = [&](uint64_t Start, uint64_t Bytes) {
    return Address + Page > Start && Address < Start + Bytes;
  };
  const std::lock_guard Guard(Lock);
  format::MemoryRecord *Owner = nullptr;
  // Of the blocks at this address, the first to be freed after the event.
  for (auto Freed = std::partition_point(
           FreedManaged.begin(), FreedManaged.end(),
           [&](const FreedManagedBlock &B) { return B.FreedNs < AtNs; });
       !Owner && Freed != FreedManaged.end(); ++Freed)
    if (Holds(Freed->Address, Freed->Bytes))
      Owner = Freed->Owner;
  auto Near = Live.upper_bound(Address);
  if (Near != Live.begin())
    --Near;
  for (; !Owner && Near != Live.end() && Near->first < Address + Page; ++Near)
    if (Near->second.IsManaged && Holds(Near->first, Near->second.Bytes))
      Owner = Near->second.Owner;
  if (!Owner)
    Owner = ownerRecord(0, 0);
  if (Owner)
    Owner->Managed.add(More);
}

} // namespace gpuinstr
