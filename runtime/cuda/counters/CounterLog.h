// Adds a launch's readings to the recording, by kernel and by device line.
#ifndef GPUINSTR_RUNTIME_CUDA_COUNTERS_COUNTERLOG_H
#define GPUINSTR_RUNTIME_CUDA_COUNTERS_COUNTERLOG_H

#include "core/Catalog.h"
#include "cuda/counters/Collector.h"
#include "cuda/counters/LineTable.h"
#include "cuda/counters/Opcodes.h"

namespace gpuinstr::cuda {

class CounterLog {
public:
  explicit CounterLog(Catalog &Names) : Names(Names) {}

  static constexpr const char *NoRoom =
      "there was no room for some counters; choose fewer kernels";

  /// Any thread may call this one.
  void addLines(uint32_t CubinCrc, LineTable &&Table, Opcodes &&Kinds);
  /// Work is the id of a CountedWorkRecord.
  static format::CounterRecord keyOf(uint32_t Operation, uint32_t Kernel,
                                     uint32_t Work);
  void add(const format::CounterRecord &Key, const Readings &Read);
  /// Line is the id of a DeviceLineRecord, or 0 for the whole kernel.
  void add(format::CounterRecord Key, std::string_view Name,
           std::string_view Unit, uint32_t Line, double Value);

private:
  uint32_t lineOf(const Readings::OfInstruction &At);
  std::string_view counterOf(const Readings::OfInstruction &At);

  Catalog &Names;
  std::mutex Lock;
  std::map<uint32_t, LineTable> Tables;
  std::map<uint32_t, Opcodes> Instructions;
  std::unordered_map<uint64_t, format::CounterRecord *> Counters;
};

} // namespace gpuinstr::cuda

#endif
