// Which call issued the work in an activity record: by correlation id for work
// issued directly, and by node id for a graph's. Both tables are bounded.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_ISSUERS_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_ISSUERS_H

#include "core/WorkLog.h"

#include <deque>

namespace gpuinstr::cuda {

struct Issuer {
  CallId Call;
  format::DeviceRecord *Device;
  uint32_t Stream;
  uint32_t Range;
  bool Ignored;
  /// The call could not name its kernel or direction.
  bool NeedsName;
  /// An activity record has been matched with it before.
  bool Matched;
};

class Correlations {
public:
  Correlations();

  void remember(uint32_t Correlation, const Issuer &Source);
  /// No record will come.
  void forget(uint32_t Correlation);
  std::optional<Issuer> match(uint32_t Correlation);

private:
  /// Zero bytes are an empty slot. Only the thread that issues an id and the
  /// one that reads its record ever want the same slot.
  struct Slot {
    std::atomic<bool> Locked;
    uint32_t Correlation;
    Issuer Source;
  };
  class SlotGuard;
  struct Free {
    void operator()(Slot *Memory) const;
  };

  std::unique_ptr<Slot, Free> Ring;
  /// Entries that the ring came round to while their work was still running.
  std::mutex Lock;
  std::unordered_map<uint32_t, Issuer> Overtaken;
  std::deque<uint32_t> OvertakenOrder;
};

class GraphNodes {
public:
  /// Stands for the operation of a node whose site --select leaves out.
  static constexpr uint32_t Excluded = UINT32_MAX;

  void add(uint64_t Node, uint32_t Operation);
  void clone(uint64_t Original, uint64_t Copy);
  /// Kept a while longer, for records that CUPTI still holds.
  void retire(uint64_t Node);
  /// 0 for a node that we did not see being made.
  uint32_t operationOf(uint64_t Node);

private:
  std::mutex Lock;
  std::unordered_map<uint64_t, uint32_t> Operations;
  std::deque<uint64_t> Retired;
};

} // namespace gpuinstr::cuda

#endif
