// Adds a launch's readings to the recording, by kernel and by device line.
#ifndef GPUINSTR_RUNTIME_CUDA_COUNTERS_COUNTERLOG_H
#define GPUINSTR_RUNTIME_CUDA_COUNTERS_COUNTERLOG_H

#include "counting/CounterTotals.h"
#include "cuda/counters/Collector.h"
#include "cuda/counters/LineTable.h"
#include "cuda/counters/Opcodes.h"

namespace gpuinstr::cuda {

class CounterLog {
public:
  explicit CounterLog(Catalog &Names) : Names(Names) {}

  /// Any thread may call this one.
  void addLines(uint32_t CubinCrc, LineTable &&Table, Opcodes &&Kinds);
  void add(const format::CounterRecord &Key, const Readings &Read);

private:
  uint32_t lineOf(const Readings::OfInstruction &At);
  std::string_view counterOf(const Readings::OfInstruction &At);

  Catalog &Names;
  std::mutex Lock;
  std::map<uint32_t, LineTable> Tables;
  std::map<uint32_t, Opcodes> Instructions;
  CounterTotals Totals{Names};
};

} // namespace gpuinstr::cuda

#endif
