#include "profile/CounterReader.h"

#include "contract/OpenCLFigures.h"
#include "contract/Workload.h"
#include "profile/RecordTotals.h"

#include <cmath>

namespace gpuinstr {
namespace {

/// A twin is slower than its kernel, so its counts are divided by the time of
/// the launches that ran plainly.
void addRates(uint64_t Launches, double Ns, CounterSet &Set) {
  const auto Of = [&](const char *Name) { return Set.mean(Name).value_or(0); };
  const auto Add = [&](const char *Name, const char *Unit, double Value) {
    Set.Whole[Name] = {Unit, Launches, Value * static_cast<double>(Launches),
                       Value, Value};
  };
  const double PerSecond = 1e9 / Ns;
  Add("duration", "ns", Ns);
  Add("gld_requested_throughput", "byte/second",
      Of("global_load_bytes") * PerSecond);
  Add("gst_requested_throughput", "byte/second",
      Of("global_store_bytes") * PerSecond);
  Add("flop_rate", "flop/second",
      (Of("flop_count_hp") + Of("flop_count_sp") + Of("flop_count_dp") +
       Of("flop_count_tensor")) *
          PerSecond);
}

} // namespace

CounterReader::CounterReader(const Recording &Source, Locator &Places,
                             TextBudget &Budget, Profile &Into)
    : Source(Source), Places(Places), Budget(Budget), Into(Into) {
  if (Source.Collections.empty() && Source.Counters.empty())
    return;
  // The first release kept counters by operation and kernel alone.
  std::map<std::pair<uint32_t, uint32_t>, std::vector<Launches *>> Profiled;
  for (const auto &[Id, Record] : Source.WorkTotals) {
    if (Record.Kind != GPUINSTR_KIND_KERNEL)
      continue;
    Launches &Own = Kernels[keyOf(Record.Operation, Record.Name, Record.Shape)];
    Own.Timed += Record.Timed;
    Own.TimedNs += Record.OnDevice ? Record.OnDevice->SumNs : 0;
    for (auto [Sum, More] : llvm::zip(Own.Durations, Record.Durations))
      Sum += More;
    if (!Record.IsProfiled)
      continue;
    Own.Profiled += Record.Untimed;
    Profiled[{Record.Operation, Record.Name}].push_back(&Own);
  }
  for (const auto &[Id, Record] : Source.Counters) {
    const std::vector<Launches *> &Sizes =
        Profiled[{Record.Operation, Record.Kernel}];
    if (!Record.Samples || (!Record.Work && Sizes.empty()))
      continue;
    Launches &Own =
        Record.Work ? Kernels[keyOf(Record.Operation, Record.Kernel,
                                    Source.CountedWork.get(Record.Work).Shape)]
                    : *Sizes.front();
    Own.IsMixed |= !Record.Work && Sizes.size() > 1;
    Own.Records[Record.Work].push_back(&Record);
  }
}

CounterReader::Key CounterReader::keyOf(uint32_t Operation, uint32_t Kernel,
                                        uint32_t ShapeId) const {
  const record::Operation &Call = Source.Operations.get(Operation);
  return {Call.Site, Call.Path, Call.Device, Kernel ? Kernel : Call.Name,
          Shape::from(Source.Shapes.get(ShapeId)).size()};
}

record::CountedWork CounterReader::workOf(const Launches &Own,
                                          uint32_t Id) const {
  record::CountedWork Work = Source.CountedWork.get(Id);
  Work.Launches = std::max<uint64_t>(Work.Launches, 1);
  if (Id || Own.IsMixed)
    return Work;
  for (const record::Counter *Record : Own.Records.at(Id))
    if (const std::string &Name = Source.Strings.get(Record->Name);
        Name == "duration" || Name == "gpu__time_duration.sum")
      Work.Ns = wholeNumber(Record->Sum / static_cast<double>(Record->Samples));
  return Work;
}

// A counted launch runs alone, and its own duration is a little off. It serves
// only if the timed launches have plainly done other work.
uint64_t CounterReader::launchNs(const Launches &Own) const {
  uint64_t Counted = 0;
  double CountedNs = 0;
  for (const uint32_t Id : llvm::make_first_range(Own.Records))
    if (const record::CountedWork Work = workOf(Own, Id); Work.Ns) {
      Counted += Work.Launches;
      CountedNs +=
          static_cast<double>(Work.Ns) * static_cast<double>(Work.Launches);
    }
  CountedNs /= std::max<double>(Counted, 1);
  const double TimedNs =
      static_cast<double>(Own.TimedNs) / std::max<double>(Own.Timed, 1);
  return wholeNumber(Own.Timed &&
                             Workload{0, 0, TimedNs}.matches({0, 0, CountedNs})
                         ? TimedNs
                         : CountedNs);
}

uint64_t CounterReader::launchNs(const record::WorkTotals &Launches) const {
  const auto Known =
      Kernels.find(keyOf(Launches.Operation, Launches.Name, Launches.Shape));
  return Known == Kernels.end() ? 0 : launchNs(Known->second);
}

// Timed launches go to the set whose duration is nearest to theirs, if one is
// near at all. The histogram gives their times to within a factor of two.
std::map<uint32_t, uint64_t>
CounterReader::shareOutTime(const Launches &Own) const {
  constexpr double Farthest = 3;
  constexpr double SlackNs = 3000;
  const auto Middle = [](size_t Bucket) {
    return std::ldexp(1.5, static_cast<int>(Bucket));
  };
  double AllNs = 0;
  for (const auto &[Bucket, Times] : llvm::enumerate(Own.Durations))
    AllNs += Middle(Bucket) * static_cast<double>(Times);
  std::map<uint32_t, record::CountedWork> Sets;
  std::map<uint32_t, uint64_t> Held;
  for (const uint32_t Id : llvm::make_first_range(Own.Records)) {
    const record::CountedWork Work = Sets[Id] = workOf(Own, Id);
    if (Own.Profiled)
      Held[Id] = Own.Records.size() > 1
                     ? scaled(Work.Ns, Work.Launches, 1)
                     : scaled(launchNs(Own), Own.Profiled, 1);
  }
  for (size_t Bucket = 0; Bucket < Own.Durations.size(); ++Bucket) {
    const auto Distance = [&](const auto &Set) {
      const double Ratio = (static_cast<double>(Set.second.Ns) + SlackNs) /
                           (Middle(Bucket) + SlackNs);
      return Set.second.Ns      ? std::max(Ratio, 1 / Ratio)
             : Sets.size() == 1 ? 1
                                : 2 * Farthest;
    };
    const auto Nearest = llvm::min_element(
        Sets, [&](auto &A, auto &B) { return Distance(A) < Distance(B); });
    if (Own.Durations[Bucket] && Distance(*Nearest) <= Farthest)
      Held[Nearest->first] +=
          wholeNumber(static_cast<double>(Own.TimedNs) * Middle(Bucket) *
                      static_cast<double>(Own.Durations[Bucket]) / AllNs);
  }
  return Held;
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

void CounterReader::read(const record::Counter &Record, Counters &Set) {
  // Limit the number of counters, because CSV has a column for each counter in
  // every row.
  constexpr size_t MostNames = 4096;
  const std::string &Name = Source.Strings.get(Record.Name);
  const std::string &Unit = Source.Strings.get(Record.Unit);
  Budget.charge(sizeof(CounterValues) + Name.size() + Unit.size());
  if (Names.size() < MostNames)
    Names.insert(Record.Name);
  if (!Names.count(Record.Name))
    Into.Notes.add("only the first 4,096 kinds of counter are shown");
  else if (!Record.DeviceLine)
    Set.Whole[Name].add(
        {Unit, Record.Samples, Record.Sum, Record.Min, Record.Max});
  else if (const Location *Place = placeOf(Record.DeviceLine); Place->Line) {
    double &Sum = Set.Lines[Place][Name];
    // A line has run as often as the busiest of its statements.
    Sum = Name == opencl::nameOf(opencl::Figure::Executions)
              ? std::max(Sum, Record.Sum)
              : Sum + Record.Sum;
  }
}

CounterSets CounterReader::take(const record::WorkTotals &Launches) {
  const auto Known =
      Kernels.find(keyOf(Launches.Operation, Launches.Name, Launches.Shape));
  if (Known == Kernels.end() || Known->second.Records.empty() ||
      std::exchange(Known->second.IsTaken, true))
    return {};
  const auto &Own = Known->second;
  std::map<uint32_t, uint64_t> Held = shareOutTime(Own);
  CounterSets Sets;
  for (const auto &[Id, Records] : Own.Records) {
    const record::CountedWork Work = workOf(Own, Id);
    CounterSet Set{{},
                   Shape::from(Source.Shapes.get(Launches.Shape)),
                   Work.Instructions,
                   Work.Ns,
                   Held[Id],
                   {&Source, Records.front()->Operation},
                   Work.IsDebugBuild,
                   Work.LacksPasses,
                   Own.IsMixed,
                   Work.IsFromProbes,
                   Work.IsFromSomeBlocks,
                   Work.HasVaried};
    for (const record::Counter *Record : Records)
      if (!Budget.isOverdrawn())
        read(*Record, Set);
    // Different builds of an OpenCL kernel can share a name and a launch line.
    Set.HasVaried |= Set.isOpenCL() && Own.Records.size() > 1;
    if (Set.IsFromProbes && !Set.HasVaried && Own.Timed && Own.TimedNs)
      addRates(Own.Timed,
               static_cast<double>(Own.TimedNs) /
                   static_cast<double>(Own.Timed),
               Set);
    Sets.push_back(std::make_shared<CounterSet>(std::move(Set)));
  }
  return Sets;
}

} // namespace gpuinstr
