// Which call issued the work in an activity record, by its correlation id.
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

} // namespace gpuinstr::cuda

#endif
