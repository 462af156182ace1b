#include "profile/CounterReader.h"

namespace gpuinstr {

CounterReader::CounterReader(const Recording &Source, const Locator &Places,
                             TextBudget &Budget, Profile &Into)
    : Source(Source), Places(Places), Budget(Budget), Into(Into) {
  for (const auto &[Id, Record] : Source.Counters)
    if (Record.Samples)
      Records[{Record.Operation, Record.Kernel}].push_back(&Record);
}

const Location *CounterReader::placeOf(uint32_t DeviceLine) {
  const Location *&Known = KnownPlaces[DeviceLine];
  if (!Known) {
    const Location Place = Places.locate(Source, DeviceLine);
    Budget.charge(sizeof Place + 3 * Place.Source.size());
    Known = &Into.DeviceLines.try_emplace({Place.Source, Place.Line}, Place)
                 .first->second;
  }
  return Known;
}

Counters CounterReader::take(uint32_t Operation, uint32_t Kernel) {
  // Limit the number of counters, because CSV has a column for each counter in
  // every row.
  constexpr size_t MostNames = 4096;
  Counters Result;
  const auto KernelRecords = Records.extract({Operation, Kernel});
  for (size_t I = 0; KernelRecords && I < KernelRecords.mapped().size() &&
                     !Budget.isOverdrawn();
       ++I) {
    const record::Counter &Record = *KernelRecords.mapped()[I];
    const std::string &Name = Source.Strings.get(Record.Name);
    const std::string &Unit = Source.Strings.get(Record.Unit);
    Budget.charge(sizeof(CounterValues) + Name.size() + Unit.size());
    if (Names.size() < MostNames)
      Names.insert(Record.Name);
    if (!Names.count(Record.Name))
      Into.Notes.add("only the first 4,096 kinds of counter are shown");
    else if (!Record.DeviceLine)
      Result.Whole[Name].add(
          {Unit, Record.Samples, Record.Sum, Record.Min, Record.Max});
    else if (const Location *Place = placeOf(Record.DeviceLine); Place->Line)
      Result.Lines[Place][Name] += Record.Sum;
  }
  return Result;
}

} // namespace gpuinstr
