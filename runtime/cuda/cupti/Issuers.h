// Which call issued the work in an activity record, by its correlation id.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_ISSUERS_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_ISSUERS_H

#include "core/Mailboxes.h"
#include "core/ThreadLog.h"

#include <deque>

namespace gpuinstr::cuda {

struct Issuer {
  CallId Call;
  format::DeviceRecord *Device;
  uint32_t Stream;
  uint32_t Range;
  /// These two are as in Bursts::Choice.
  uint32_t Weight;
  uint8_t Group;
  bool Ignored;
  /// The call could not name its kernel or direction.
  bool NeedsName;
  /// An activity record has been matched with it before.
  bool Matched;
};

/// An entry of all zero bytes is empty.
struct CorrelationEntry {
  uint32_t Correlation;
  bool AwaitsRecord;
  Issuer Source;
};

class Correlations {
public:
  Correlations();

  /// Then remember will not allocate.
  static bool hasRoom(ThreadLog &Thread) {
    return Mailboxes<Entry>::hasRoom(Thread.backends().Correlations);
  }

  // These two take no lock.
  void remember(ThreadLog &Thread, uint32_t Correlation, const Issuer &Source) {
    Posted.post(Thread.backends().Correlations, {Correlation, true, Source});
  }
  /// The call failed or was captured, so no record is to be expected.
  void forget(ThreadLog &Thread, uint32_t Correlation) {
    Posted.post(Thread.backends().Correlations, {Correlation, false, {}});
  }

  // These three are for one thread at a time.
  /// Stores what has been remembered so far.
  void catchUp();
  void store(const CorrelationEntry &New);
  std::optional<Issuer> match(uint32_t Correlation);

private:
  using Entry = CorrelationEntry;
  void dropOldOvertaken();

  Mailboxes<Entry> Posted;
  Entry *Ring;
  /// Entries that the ring came round to while their work was still running.
  std::unordered_map<uint32_t, Entry> Overtaken;
  std::deque<uint32_t> OvertakenOrder;
};

} // namespace gpuinstr::cuda

#endif
