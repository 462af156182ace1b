// Measures what light mode's samples cost the program.
#ifndef GPUINSTR_RUNTIME_CORE_SAMPLINGCOST_H
#define GPUINSTR_RUNTIME_CORE_SAMPLINGCOST_H

#include "core/Catalog.h"
#include "core/RecentMedian.h"

namespace gpuinstr {

/// The sum for a process, against its budget.
class SamplingCost {
public:
  /// Record is null outside light mode, and if there is no room for it.
  SamplingCost(format::SamplingRecord *Record, uint32_t Millionths)
      : Record(Record), Millionths(Millionths) {}

  /// As a fraction of the wall time.
  double budget() const { return Millionths / 1e6; }
  uint32_t budgetInMillionths() const { return Millionths; }
  uint64_t spentNs() const { return SpentNs.load(std::memory_order_relaxed); }
  void add(uint64_t Ns) {
    const uint64_t Sum = SpentNs.fetch_add(Ns, std::memory_order_relaxed) + Ns;
    if (Record)
      publish(Record->CostNs, Sum);
  }
  void markBursts() {
    if (Record)
      publish(Record->Flags, uint32_t{format::UsesBursts});
  }

private:
  format::SamplingRecord *const Record;
  const uint32_t Millionths;
  std::atomic<uint64_t> SpentNs{0};
};

/// How much longer one thread's calls take in the driver when they are sampled.
/// It compares medians, because some calls wait for room in the driver's queue.
class DriverCost {
public:
  /// A difference beyond MostNs is taken to be such a wait.
  explicit DriverCost(uint64_t MostNs) : MostNs(MostNs) {}

  void addUnsampled(uint64_t Ns) { Plain.add(Ns); }
  /// Returns the call's cost. Until an unsampled call has been timed, that is
  /// the whole of a usual call.
  uint64_t addSampled(uint64_t Ns) {
    ++Count;
    if (Count < 16 || Count % 8 == 0)
      Sampled.add(Ns);
    return usual();
  }
  uint64_t usual() const { return excess(Sampled.get().value_or(0), MostNs); }
  /// For a call whose cost is like no other's.
  uint64_t excess(uint64_t Ns, uint64_t Most) const {
    return std::min(Ns - std::min(Ns, Plain.get().value_or(0)), Most);
  }

private:
  const uint64_t MostNs;
  uint64_t Count = 0;
  RecentMedian Sampled;
  RecentMedian Plain;
};

} // namespace gpuinstr

#endif
