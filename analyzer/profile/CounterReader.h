// Gathers a recording's counters for each operation and kernel.
#ifndef GPUINSTR_ANALYZER_PROFILE_COUNTERREADER_H
#define GPUINSTR_ANALYZER_PROFILE_COUNTERREADER_H

#include "profile/TextBudget.h"

namespace gpuinstr {

class CounterReader {
public:
  CounterReader(const Recording &Source, const Locator &Places,
                TextBudget &Budget, Profile &Into);

  /// Returns a kernel's counters and removes them from the reader, so that a
  /// kernel that was launched in several shapes is counted only once.
  Counters take(uint32_t Operation, uint32_t Kernel);

private:
  const Location *placeOf(uint32_t DeviceLine);

  const Recording &Source;
  const Locator &Places;
  TextBudget &Budget;
  Profile &Into;
  std::map<std::pair<uint32_t, uint32_t>, std::vector<const record::Counter *>>
      Records;
  ById<const Location *> KnownPlaces;
  std::set<uint32_t> Names;
};

} // namespace gpuinstr

#endif
