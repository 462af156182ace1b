#include "counting/CounterTotals.h"

#include "core/Hash.h"

namespace gpuinstr {

format::CounterRecord CounterTotals::keyOf(uint32_t Operation, uint32_t Kernel,
                                           uint32_t Work) {
  format::CounterRecord Key{};
  Key.Operation = Operation;
  Key.Kernel = Kernel;
  Key.Work = Work;
  return Key;
}

void CounterTotals::add(format::CounterRecord Key, std::string_view Name,
                        std::string_view Unit, uint32_t Line, double Value) {
  constexpr size_t MostCounters = 1 << 17;
  Key.Name = Names.string(Name);
  Key.Unit = Unit.empty() ? 0 : Names.string(Unit);
  Key.DeviceLine = Line;
  const uint64_t Hash = hashBytes(&Key, sizeof Key);
  auto Known = Counters.find(Hash);
  if (Known == Counters.end()) {
    Key.Min = Key.Max = Value;
    // Lines may take only half the room, to leave some for later kernels.
    const bool Fits = Counters.size() < (Key.DeviceLine ? 1 : 2) * MostCounters;
    format::CounterRecord *New = Fits ? Names.define(Key) : nullptr;
    if (!New)
      return Names.note(NoRoom);
    Known = Counters.emplace(Hash, New).first;
  }
  format::CounterRecord &Sum = *Known->second;
  Sum.Sum += Value;
  Sum.Min = std::min(Sum.Min, Value);
  Sum.Max = std::max(Sum.Max, Value);
  publish(Sum.Samples, Sum.Samples + 1);
}

} // namespace gpuinstr
