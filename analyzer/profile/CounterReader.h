// Gathers a recording's counters into sets, and finds the launches that each
// set stands for.
#ifndef GPUINSTR_ANALYZER_PROFILE_COUNTERREADER_H
#define GPUINSTR_ANALYZER_PROFILE_COUNTERREADER_H

#include "profile/TextBudget.h"

namespace gpuinstr {

class CounterReader {
public:
  CounterReader(const Recording &Source, Locator &Places, TextBudget &Budget,
                Profile &Into);

  /// Returns the counters of launches like these, and removes them from the
  /// reader, so that only one row has them.
  CounterSets take(const record::WorkTotals &Launches);
  /// Estimates the time of one of these launches that was counted; 0 if nothing
  /// tells.
  uint64_t launchNs(const record::WorkTotals &Launches) const;

private:
  /// A kernel's launches of one size, at one call path.
  struct Launches {
    uint64_t Timed = 0;
    uint64_t TimedNs = 0;
    uint64_t Profiled = 0;
    decltype(record::WorkTotals::Durations) Durations{};
    /// By the id of the CountedWork.
    std::map<uint32_t, std::vector<const record::Counter *>> Records;
    bool IsTaken = false;
    bool IsMixed = false;
  };
  /// A site, a call path, a device, a kernel's name and a size.
  using Key = std::tuple<uint32_t, uint32_t, uint32_t, uint32_t, Shape::Size>;

  Key keyOf(uint32_t Operation, uint32_t Kernel, uint32_t ShapeId) const;
  record::CountedWork workOf(const Launches &Own, uint32_t Id) const;
  uint64_t launchNs(const Launches &Own) const;
  std::map<uint32_t, uint64_t> shareOutTime(const Launches &Own) const;
  void read(const record::Counter &Record, Counters &Set);
  const Location *placeOf(uint32_t DeviceLine);

  const Recording &Source;
  Locator &Places;
  TextBudget &Budget;
  Profile &Into;
  std::map<Key, Launches> Kernels;
  ById<const Location *> KnownPlaces;
  std::set<uint32_t> Names;
};

} // namespace gpuinstr

#endif
