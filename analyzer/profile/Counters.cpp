#include "profile/Counters.h"

#include "contract/Metrics.h"
#include "contract/OpenCLFigures.h"
#include "contract/Workload.h"
#include "symbols/Location.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {

void CounterValues::add(const CounterValues &More) {
  Unit = More.Unit;
  Min = Samples ? std::min(Min, More.Min) : More.Min;
  Max = Samples ? std::max(Max, More.Max) : More.Max;
  Samples += More.Samples;
  Sum += More.Sum;
}

void Counters::add(const Counters &More) {
  for (const auto &[Name, Values] : More.Whole)
    Whole[Name].add(Values);
  for (const auto &[Where, Line] : More.Lines)
    for (const auto &[Name, Sum] : Line)
      Lines[Where][Name] += Sum;
}

bool Counters::isOpenCL() const {
  return Whole.count(nameOf(opencl::Figure::SubGroupSize));
}

std::string_view Counters::ownName(std::string_view Name) const {
  namespace inside = metrics::inside;
  using opencl::Figure;
  static const std::map<std::string_view, Figure> InOpenCL = {
      {inside::PtxInstructions, Figure::Operations},
      {inside::PtxThreadInstructions, Figure::ItemOperations},
      {inside::Wavefronts, Figure::Rounds},
      {inside::IdealWavefronts, Figure::IdealRounds},
      {inside::Atomics, Figure::AtomicLanes},
      {inside::GlobalLoads, Figure::GlobalLoads},
      {inside::SharedLoads, Figure::LocalLoads},
      {"shared_loads", Figure::LocalLoads},
      {"shared_load_bytes", Figure::LocalLoadBytes},
      {"shared_stores", Figure::LocalStores},
      {"shared_store_bytes", Figure::LocalStoreBytes},
      {"shared_atomics", Figure::LocalAtomics}};
  const auto Known = InOpenCL.find(Name);
  return Known != InOpenCL.end() && !Whole.count(Name) && isOpenCL()
             ? nameOf(Known->second)
             : Name;
}

double Counters::lanes() const {
  return std::max(mean(nameOf(opencl::Figure::SubGroupSize)).value_or(32), 1.0);
}

double Counters::sectorBytes() const {
  return std::max(mean(nameOf(opencl::Figure::SectorBytes)).value_or(32), 1.0);
}

double Counters::banks() const {
  return mean(nameOf(opencl::Figure::Banks)).value_or(32);
}

std::optional<double> Counters::mean(std::string_view Name) const {
  const auto Found = Whole.find(ownName(Name));
  return Found == Whole.end() ? std::nullopt
                              : std::optional(Found->second.mean());
}

double Counters::mean(const Sums &Line, std::string_view Name) const {
  Name = ownName(Name);
  const auto Part = Line.find(Name);
  const auto All = Whole.find(Name);
  if (Part == Line.end() || All == Whole.end())
    return 0;
  return Part->second / std::max<double>(All->second.Samples, 1);
}

std::string_view Counters::instructionsName() const {
  using namespace metrics::inside;
  return mean(Instructions) ? Instructions : PtxInstructions;
}

std::string_view Counters::threadInstructionsName() const {
  using namespace metrics::inside;
  return mean(Instructions) ? ThreadInstructions : PtxThreadInstructions;
}

const Location *CounterSet::firstLine() const {
  if (!isOpenCL() || Lines.empty())
    return nullptr;
  return *llvm::min_element(
      llvm::make_first_range(Lines), [](const Location *A, const Location *B) {
        return std::tie(A->Source, A->Line) < std::tie(B->Source, B->Line);
      });
}

std::vector<CounterSet> mainOfEachKernel(const CounterSets &Sets) {
  std::vector<CounterSet> All = joinAlike(Sets);
  std::set<const Location *> Seen;
  llvm::erase_if(All, [&](const CounterSet &Set) {
    return !Seen.insert(Set.firstLine()).second;
  });
  return All;
}

/// A launch on a rare call path, such as a first check of the results, meets
/// other caches than the usual ones. So it only fills in what they lack.
static void joinCounters(CounterSet Next, CounterSet &Into) {
  constexpr uint64_t RareBelow = 4;
  CounterSet &Lesser = Next.HeldNs < Into.HeldNs ? Next : Into;
  const CounterSet &Greater = &Lesser == &Next ? Into : Next;
  if (!Into.IsFromProbes && Lesser.HeldNs < Greater.HeldNs / RareBelow)
    for (const std::string &Name : llvm::make_first_range(Greater.Whole)) {
      Lesser.Whole.erase(Name);
      for (Counters::Sums &Line : llvm::make_second_range(Lesser.Lines))
        Line.erase(Name);
    }
  Into.add(Next);
}

std::vector<CounterSet> joinAlike(const CounterSets &Sets) {
  // This bounds the time that a damaged recording can take.
  constexpr size_t MostCompared = 32;
  const auto WorkOf = [](const CounterSet &Set) {
    return Workload{static_cast<double>(Set.Instructions), 0,
                    static_cast<double>(Set.LaunchNs)};
  };
  std::vector<CounterSet> Joined;
  std::map<std::pair<Shape::Size, const Location *>, std::vector<size_t>>
      BySize;
  for (const auto &Next : Sets) {
    std::vector<size_t> &Known =
        BySize[{Next->Launch.size(), Next->firstLine()}];
    const auto Same = llvm::find_if(Known, [&](size_t Index) {
      return WorkOf(Joined[Index]).matches(WorkOf(*Next)) &&
             !Joined[Index].IsMixed && !Next->IsMixed &&
             Joined[Index].IsFromProbes == Next->IsFromProbes &&
             // The runtime had a reason to keep these two apart.
             Joined[Index].Source != Next->Source;
    });
    if (Same == Known.end()) {
      if (Known.size() < MostCompared)
        Known.push_back(Joined.size());
      Joined.push_back(*Next);
      continue;
    }
    CounterSet &Into = Joined[*Same];
    joinCounters(*Next, Into);
    Into.LacksPasses &= Next->LacksPasses;
    Into.IsFromSomeBlocks |= Next->IsFromSomeBlocks;
    Into.HasVaried |= Next->HasVaried;
    Into.HeldNs += Next->HeldNs;
    Into.Instructions = std::max(Into.Instructions, Next->Instructions);
    Into.LaunchNs = std::max(Into.LaunchNs, Next->LaunchNs);
  }
  llvm::stable_sort(Joined, [](const CounterSet &A, const CounterSet &B) {
    return std::tuple(A.HeldNs, A.Whole.size(), A.Instructions) >
           std::tuple(B.HeldNs, B.Whole.size(), B.Instructions);
  });
  return Joined;
}

} // namespace gpuinstr
