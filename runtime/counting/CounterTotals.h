// Keeps each counter's totals in the recording. One thread at a time may use
// it.
#ifndef GPUINSTR_RUNTIME_COUNTING_COUNTERTOTALS_H
#define GPUINSTR_RUNTIME_COUNTING_COUNTERTOTALS_H

#include "core/Catalog.h"

namespace gpuinstr {

class CounterTotals {
public:
  explicit CounterTotals(Catalog &Names) : Names(Names) {}

  static constexpr const char *NoRoom =
      "there was no room for some counters; choose fewer kernels";

  /// Work is the id of a CountedWorkRecord.
  static format::CounterRecord keyOf(uint32_t Operation, uint32_t Kernel,
                                     uint32_t Work);
  /// Line is the id of a DeviceLineRecord, or 0 for the whole kernel.
  void add(format::CounterRecord Key, std::string_view Name,
           std::string_view Unit, uint32_t Line, double Value);

private:
  Catalog &Names;
  std::unordered_map<uint64_t, format::CounterRecord *> Counters;
};

} // namespace gpuinstr

#endif
