#include "cuda/counters/CounterLog.h"

namespace gpuinstr::cuda {

void CounterLog::addLines(uint32_t CubinCrc, LineTable &&Table,
                          Opcodes &&Kinds) {
  const std::lock_guard Guard(Lock);
  Tables.try_emplace(CubinCrc, std::move(Table));
  Instructions.try_emplace(CubinCrc, std::move(Kinds));
}

std::string_view CounterLog::counterOf(const Readings::OfInstruction &At) {
  const std::lock_guard Guard(Lock);
  const auto Known = Instructions.find(At.CubinCrc);
  return At.Name != metrics::inside::Instructions || Known == Instructions.end()
             ? ""
             : Known->second.counterOf(At.Function, At.Offset);
}

uint32_t CounterLog::lineOf(const Readings::OfInstruction &At) {
  const std::lock_guard Guard(Lock);
  const auto Table = Tables.find(At.CubinCrc);
  if (Table == Tables.end())
    return 0;
  const std::vector<LineTable::Place> Chain =
      Table->second.find(At.Function, At.Offset);
  uint32_t Id = 0;
  for (auto Next = Chain.rbegin(); Next != Chain.rend(); ++Next) {
    const uint32_t Source = Names.deviceSource({0, Names.string(Next->File)});
    Id = Names.deviceLine({0, Source, Next->Line, Id});
  }
  return Id;
}

void CounterLog::add(const format::CounterRecord &Key, const Readings &Read) {
  for (const auto &[Name, Unit, Value] : Read.Whole)
    Totals.add(Key, Name, Unit, 0, Value);
  // Line 0 is the whole kernel, and sorts first.
  std::map<std::pair<uint32_t, std::string>, uint64_t> Sums;
  for (const Readings::OfInstruction &At : Read.Instructions) {
    const uint32_t Line = At.Value ? lineOf(At) : 0;
    for (const std::string &Name : {At.Name, std::string(counterOf(At))}) {
      if (!Name.empty())
        Sums[{0, Name}] += At.Value;
      if (!Name.empty() && Line)
        Sums[{Line, Name}] += At.Value;
    }
  }
  for (const auto &[At, Sum] : Sums)
    Totals.add(Key, At.second, "", At.first, static_cast<double>(Sum));
  if (!Read.Loss.empty())
    Names.note(Read.Loss);
}

} // namespace gpuinstr::cuda
