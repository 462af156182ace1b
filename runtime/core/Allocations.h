// Follows device and managed memory, to say which lines hold it at its peak and
// whose managed memory migrates.
#ifndef GPUINSTR_RUNTIME_CORE_ALLOCATIONS_H
#define GPUINSTR_RUNTIME_CORE_ALLOCATIONS_H

#include "core/Call.h"
#include "core/EventWriter.h"

#include <deque>
#include <map>

namespace gpuinstr {

/// One allocation, or the addresses between two.
struct Region {
  uint64_t Begin;
  uint64_t End;
  /// 0 for OpenCL's memory, and the host's.
  uint32_t Device;
  bool IsOnDevice;
  bool IsManaged;
};

/// One live allocation.
struct MemoryBlock {
  uint64_t Bytes;
  /// Both are null for a view, which has no memory of its own.
  format::MemoryRecord *Owner;
  format::MemoryPoolRecord *Pool;
  uint32_t References;
  bool IsManaged;
  /// False if it is known only by a handle.
  bool HasAddress;
  /// For a view, such as a sub-buffer: the block that it keeps alive.
  uint64_t Parent;
};

/// The blocks from which a thread's latest free took a reference, as they were
/// before it. They are put back if the free fails.
struct FreedBlocks {
  const Call *By = nullptr;
  std::vector<std::pair<uint64_t, MemoryBlock>> Blocks;
};

class Allocations {
public:
  Allocations(RecordingFile &File, Catalog &Names)
      : Names(Names), Levels(File, 0, LostLevels) {}

  /// A free counts before the call, because afterwards another thread may be
  /// given the same address.
  void begin(const Call &Open, FreedBlocks &Undo) {
    if (freesOne(Open))
      beginFree(Open, Undo);
  }
  void end(const Call &Open, FreedBlocks &Undo) {
    constexpr unsigned Relevant = GPUINSTR_ADDRESS_LIST |
                                  GPUINSTR_RETAINS_MEMORY |
                                  GPUINSTR_RELEASES_CONTEXT;
    if (Open.Probe->status != 0) {
      if (freesOne(Open))
        undoFree(Open, Undo);
    } else if (allocates(*Open.Probe) || (Open.Flags & Relevant)) {
      endChange(Open);
    }
  }
  /// View shares Parent's memory, and keeps it allocated until View is
  /// released.
  GPUINSTR_SIDE_PATH void addView(uint64_t View, uint64_t Parent);

  bool hasManaged() const { return HasManaged.load(std::memory_order_relaxed); }

  /// Changes whenever a region does.
  uint64_t regionsVersion() const {
    return RegionsVersion.load(std::memory_order_acquire);
  }
  GPUINSTR_SIDE_PATH Region regionAround(uint64_t Address);

  /// Adds to the figures of the line whose managed memory held Address then.
  void addManagedActivity(uint64_t Address, uint64_t AtNs,
                          const format::ManagedActivity &More);

private:
  struct FreedManagedBlock {
    uint64_t Address;
    uint64_t Bytes;
    format::MemoryRecord *Owner;
    uint64_t FreedNs;
  };
  using Blocks = std::map<uint64_t, MemoryBlock>;

  static bool allocates(const gpuinstr_probe &Probe) {
    return Probe.memory == GPUINSTR_MEMORY_DEVICE ||
           Probe.memory == GPUINSTR_MEMORY_MANAGED;
  }
  static bool freesOne(const Call &Open) {
    return Open.Kind == GPUINSTR_KIND_FREE &&
           !(Open.Flags & GPUINSTR_ADDRESS_LIST);
  }
  GPUINSTR_SIDE_PATH void beginFree(const Call &Open, FreedBlocks &Undo);
  GPUINSTR_SLOW_PATH void undoFree(const Call &Open, FreedBlocks &Undo);
  GPUINSTR_SIDE_PATH void endChange(const Call &Open);
  void add(const Call &Open);
  void insert(uint64_t Address, const MemoryBlock &New);
  void release(uint64_t Address, FreedBlocks *Undo = nullptr);
  Blocks::iterator remove(Blocks::iterator Entry);
  void change(const MemoryBlock &Changed, int64_t Bytes);
  format::MemoryRecord *ownerRecord(uint32_t Operation, uint32_t Pool);

  Catalog &Names;
  std::atomic<bool> HasManaged{false};
  std::mutex Lock;
  /// Not reported: the file says from when events are missing, and the totals
  /// have the peak.
  uint64_t LostLevels = 0;
  EventWriter Levels;
  Blocks Live;
  /// Those of them that have an address, and not a handle.
  std::map<uint64_t, Region> Regions;
  std::atomic<uint64_t> RegionsVersion{0};
  /// Migrations are reported late, often after the memory is freed.
  std::deque<FreedManagedBlock> FreedManaged;
  std::map<uint32_t, format::MemoryPoolRecord *> PoolsByDevice;
  std::map<std::pair<uint32_t, uint32_t>, format::MemoryRecord *> Owners;
};

} // namespace gpuinstr

#endif
