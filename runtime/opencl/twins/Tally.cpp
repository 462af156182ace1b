#include "opencl/twins/Tally.h"

#include "opencl/twins/Patterns.h"
#include "opencl/twins/Plan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace gpuinstr::opencl {
namespace {

double operationsIn(const Region &Own) {
  double Sum = 0;
  for (const Term &Next : Own.Terms)
    Sum += Next.To == Figure::ItemOperations ? Next.Factor : 0;
  return Sum;
}

/// The figures of an access, by its kind and then its space.
struct AccessFigures {
  Figure ItemCount;
  std::optional<Figure> ItemBytes;
  std::optional<Figure> Requests;
  std::optional<Figure> RequestBytes;
};
const AccessFigures &figuresOf(const Access &Own) {
  using F = Figure;
  // clang-format off
  static constexpr std::array<std::array<AccessFigures, 3>, 3> Table = {{
      {{{F::ItemGlobalLoads, F::ItemGlobalLoadBytes, F::GlobalLoads, F::GlobalLoadBytes},
        {F::ItemLocalLoads, F::ItemLocalLoadBytes, F::LocalLoads, F::LocalLoadBytes},
        {F::ItemConstantLoads, F::ItemConstantLoadBytes, {}, {}}}},
      {{{F::ItemGlobalStores, F::ItemGlobalStoreBytes, F::GlobalStores, F::GlobalStoreBytes},
        {F::ItemLocalStores, F::ItemLocalStoreBytes, F::LocalStores, F::LocalStoreBytes}}},
      {{{F::ItemGlobalAtomics, {}, F::GlobalAtomics, {}},
        {F::ItemLocalAtomics, {}, F::LocalAtomics, {}}}}}};
  // clang-format on
  return Table.at(static_cast<size_t>(Own.Does))
      .at(static_cast<size_t>(Own.In));
}

/// Sums over the times that a sub-group's run of a region was logged.
struct Logged {
  struct OfAccess {
    double Bytes = 0;
    double Addresses = 0;
    /// Sectors, or rounds of local memory.
    double Made = 0;
    double Ideal = 0;
  };

  double Runs = 0;
  double Items = 0;
  std::vector<OfAccess> Accesses;
  std::vector<double> Divergences;
  /// All runs in the logged groups, also those of rounds that were not logged:
  /// of every work-item, and of the busiest in each sub-group.
  double AllItems = 0;
  double BusiestItems = 0;
};

/// The work of the logged groups, each weighted by the groups that it stands
/// for.
struct GroupWork {
  void add(double Work, double Weight) {
    Most = std::max(Most, Work);
    Sum += Weight * Work;
    Squares += Weight * Work * Work;
    Groups += Weight;
    Drawn += Weight > 1;
  }
  double mean() const { return Sum / Groups; }
  /// Of the mean, over its square. The runtime has no libm to take a root.
  double relativeVariance() const {
    if (Drawn == 0 || Sum == 0)
      return 0;
    return std::max(Squares / Groups / (mean() * mean()) - 1, 0.0) /
           std::max(Drawn - 1, 1.0);
  }

  double Most = 0;
  double Sum = 0;
  double Squares = 0;
  double Groups = 0;
  double Drawn = 0;
};

class Tally {
public:
  Tally(const TwinResults &From, DeviceModel Model)
      : From(From), Model(Model), Regions(From.Program.Regions),
        Stride(From.Buffer.at(0)), Runs(Regions.size()),
        SubGroupRuns(Regions.size()), Seen(Regions.size()) {}

  Tallied figures(uint64_t Items);

private:
  uint32_t word(size_t Row, size_t Item) const {
    return From.Buffer.at(LogStart + Row * Stride + Item);
  }
  bool endsSubGroup(size_t Item) const {
    return Item + 1 == Stride || (Item + 1) % Model.SubGroupSize == 0;
  }
  void readSums();
  /// Returns the runs of all regions together.
  double readLog();
  std::vector<double> weightsOfLogs(double Items);
  double wide(size_t At, size_t Step) const {
    return static_cast<double>(From.Buffer.at(At) |
                               uint64_t{From.Buffer.at(At + Step)} << 32);
  }
  void readRun(uint32_t Index, uint32_t FirstSlot,
               const std::vector<uint32_t> &Active);
  void judge(const Access &Own, const Pattern &Used,
             Logged::OfAccess &Into) const;
  double fewestSubGroupRuns(uint32_t Index) const;
  /// Fills in SubGroupRuns. Returns the sub-groups' operations of which the log
  /// gives a wrong picture.
  double estimateSubGroupRuns();
  void addRegion(uint32_t Index, double Count);
  void addAccess(const Access &Own, double Count, double SubGroups,
                 const Logged::OfAccess *Sum, double Weight);
  void add(std::optional<Figure> To, uint32_t Where, double Value);

  const TwinResults &From;
  const DeviceModel Model;
  const std::vector<Region> &Regions;
  const size_t Stride;
  size_t LogStart = 0;
  /// The groups that this log stands for.
  double LogWeight = 1;
  std::vector<double> Runs;
  std::vector<double> SubGroupRuns;
  std::vector<Logged> Seen;
  FigureSums Sums;
};

void Tally::readSums() {
  size_t At = SumsStart;
  for (uint32_t Copy = 0; Copy < SumCopies; ++Copy)
    for (const uint32_t Index : From.Kernel.Counters) {
      Runs.at(Index) += wide(At, 1);
      At += 2;
    }
}

double Tally::readLog() {
  double Work = 0;
  size_t At = LogStart + (From.Kernel.Slots + 1) * Stride;
  for (const uint32_t Index : From.Kernel.Counters) {
    Logged &Into = Seen.at(Index);
    double Busiest = 0;
    for (size_t Item = 0; Item < Stride; ++Item) {
      const double Count = wide(At + Item, Stride);
      Work += Count;
      Into.AllItems += LogWeight * Count;
      Busiest = std::max(Busiest, Count);
      if (endsSubGroup(Item))
        Into.BusiestItems += LogWeight * std::exchange(Busiest, 0);
    }
    if (!From.CountsAllGroups)
      Runs.at(Index) = Into.AllItems;
    At += 2 * Stride;
  }
  std::vector<uint32_t> Active;
  for (const Visit &Next : From.Kernel.Visits)
    for (const uint32_t Index : From.Program.Scopes.at(Next.Scope))
      for (size_t Item = 0; Item < Stride; ++Item) {
        if (word(Next.FirstSlot + Regions.at(Index).Slot, Item))
          Active.push_back(Item);
        if (!Active.empty() && endsSubGroup(Item)) {
          readRun(Index, Next.FirstSlot, Active);
          Active.clear();
        }
      }
  return Work;
}

void Tally::readRun(uint32_t Index, uint32_t FirstSlot,
                    const std::vector<uint32_t> &Active) {
  const Region &Own = Regions[Index];
  Logged &Into = Seen[Index];
  Into.Runs += LogWeight;
  Into.Items += LogWeight * static_cast<double>(Active.size());
  Into.Accesses.resize(Own.Accesses.size());
  Into.Divergences.resize(Own.Branches.size());
  for (size_t Number = 0; Number < Own.Accesses.size(); ++Number) {
    const Access &Next = Own.Accesses[Number];
    if (Next.Slot == NoSlot)
      continue;
    const size_t Row = FirstSlot + Next.Slot;
    std::vector<uint32_t> Addresses = Active;
    for (uint32_t &Item : Addresses)
      Item = word(Row, Item) +
             (Next.OffsetUnit ? word(Row + 1, Item) * Next.OffsetUnit : 0);
    judge(Next, {std::move(Addresses), Next.Bytes}, Into.Accesses[Number]);
  }
  const auto Parts = [&](uint32_t Side) {
    const auto Takes = [&](uint32_t Item) {
      return word(FirstSlot + Regions.at(Side).Slot, Item) != 0;
    };
    return std::any_of(Active.begin(), Active.end(), Takes) &&
           !std::all_of(Active.begin(), Active.end(), Takes);
  };
  for (size_t Number = 0; Number < Own.Branches.size(); ++Number) {
    const std::vector<uint32_t> &Sides = Own.Branches[Number].Sides;
    Into.Divergences[Number] +=
        std::any_of(Sides.begin(), Sides.end(), Parts) ? LogWeight : 0;
  }
}

void Tally::judge(const Access &Own, const Pattern &Used,
                  Logged::OfAccess &Into) const {
  const auto Add = [&](double &Sum, uint64_t Value) {
    Sum += LogWeight * static_cast<double>(Value);
  };
  const uint64_t Bytes = Used.piecesOf(1);
  Add(Into.Bytes, Bytes);
  Add(Into.Addresses, Used.differentAddresses());
  if (Own.In == Access::Space::Global) {
    Add(Into.Made, Used.piecesOf(Model.SectorBytes));
    Add(Into.Ideal, divideUp(Bytes, Model.SectorBytes));
  } else if (Model.Banks) {
    Add(Into.Made, Used.rounds(Model.Banks));
    Add(Into.Ideal, divideUp(Used.piecesOf(Pattern::BankBytes), Model.Banks));
  }
}

// A statement that a macro has made may share its place with others.
void Tally::add(std::optional<Figure> To, uint32_t Where, double Value) {
  if (!To || Value == 0)
    return;
  double &Line = Sums[{Where, *To}];
  const double More =
      To == Figure::Executions ? std::max(Value - Line, 0.0) : Value;
  Line += More;
  Sums[{WholeKernel, *To}] += More;
}

/// Sum is null for an access of which no address was logged.
void Tally::addAccess(const Access &Own, double Count, double SubGroups,
                      const Logged::OfAccess *Sum, double Weight) {
  const AccessFigures &To = figuresOf(Own);
  // There may be more requests than the log suggests, and none is empty.
  const auto AddLogged = [&](std::optional<Figure> Which, double Value,
                             double LeastOfRequest = 1) {
    add(Which, Own.Where, std::max(Weight * Value, SubGroups * LeastOfRequest));
  };
  add(To.ItemCount, Own.Where, Count);
  add(To.ItemBytes, Own.Where, Count * Own.Bytes);
  add(To.Requests, Own.Where, SubGroups);
  const bool IsGlobal = Own.In == Access::Space::Global;
  if (IsGlobal && Own.Bytes % sizeof(double) == 0)
    add(Figure::WideAccesses, Own.Where, SubGroups);
  if (!Sum) {
    add(To.RequestBytes, Own.Where, Count * Own.Bytes);
    add(Figure::UnjudgedAccesses, Own.Where, To.Requests ? Count : 0);
  } else if (Own.Does == Access::Kind::Atomic) {
    add(Figure::AtomicLanes, Own.Where, Count);
    AddLogged(Figure::AtomicAddresses, Sum->Addresses);
  } else {
    AddLogged(To.RequestBytes, Sum->Bytes, Own.Bytes);
    if (!IsGlobal && !Model.Banks)
      return;
    AddLogged(IsGlobal ? Figure::Sectors : Figure::Rounds, Sum->Made);
    AddLogged(IsGlobal ? Figure::IdealSectors : Figure::IdealRounds,
              Sum->Ideal);
  }
}

// A sub-group runs a region at least as often as its busiest work-item does.
double Tally::fewestSubGroupRuns(uint32_t Index) const {
  const Logged &Sample = Seen[Index];
  return Sample.AllItems > 0
             ? Runs[Index] / Sample.AllItems * Sample.BusiestItems
             : 0;
}

double Tally::estimateSubGroupRuns() {
  const auto Lanes =
      static_cast<double>(std::min<size_t>(Model.SubGroupSize, Stride));
  double InDoubt = 0;
  for (const uint32_t Index : From.Kernel.Counters) {
    const Logged &Sample = Seen[Index];
    const double LikeLogged =
        Runs[Index] / (Sample.Items > 0 ? Sample.Items / Sample.Runs : Lanes);
    SubGroupRuns[Index] = std::max(LikeLogged, fewestSubGroupRuns(Index));
    InDoubt +=
        operationsIn(Regions[Index]) * (SubGroupRuns[Index] - LikeLogged);
  }
  for (const uint32_t Index : From.Kernel.Counters)
    for (const Branch &Test : Regions[Index].Branches)
      for (const uint32_t Side : Test.Sides) {
        const Logged &Asked = Seen[Index];
        const Logged &Taken = Seen.at(Side);
        if (Taken.Items >= Taken.AllItems || Asked.Items == 0)
          continue;
        // A side runs no more often than its branch.
        SubGroupRuns[Side] =
            std::min(SubGroupRuns[Side],
                     std::max(SubGroupRuns[Index], fewestSubGroupRuns(Side)));
        // A loop's own test can differ by up to a half, when only the round
        // that leaves is not logged.
        if (std::abs(Taken.Items / Asked.Items -
                     Taken.AllItems / Asked.AllItems) > 0.5)
          InDoubt += operationsIn(Regions[Side]) * SubGroupRuns[Index];
      }
  return InDoubt;
}

// The runs that were not logged are taken to be like those that were.
void Tally::addRegion(uint32_t Index, double Count) {
  const Region &Own = Regions[Index];
  const Logged &Sample = Seen[Index];
  const double Weight = Sample.Items > 0 ? Count / Sample.Items : 0;
  const double SubGroups = SubGroupRuns[Index];
  for (const Term &Next : Own.Terms) {
    add(Next.To, Next.Where,
        (factsOf(Next.To).IsOfSubGroups ? SubGroups : Count) * Next.Factor);
    if (Next.To == Figure::ItemOperations && Sample.AllItems == 0)
      add(Figure::UnjudgedOperations, Next.Where, Count * Next.Factor);
  }
  for (size_t Number = 0; Number < Own.Accesses.size(); ++Number)
    addAccess(Own.Accesses[Number], Count, SubGroups,
              Sample.Items > 0 && Own.Accesses[Number].Slot != NoSlot
                  ? &Sample.Accesses[Number]
                  : nullptr,
              Weight);
  for (size_t Number = 0; Number < Sample.Divergences.size(); ++Number)
    add(Figure::DivergentBranches, Own.Branches[Number].Where,
        Weight * Sample.Divergences[Number]);
}

// The first and the last group often differ from the rest, so they stand only
// for themselves. A log that no group has used gets 0.
std::vector<double> Tally::weightsOfLogs(double Items) {
  std::vector<double> Weights;
  const size_t LogWords = rowsOf(From.Kernel) * Stride;
  const uint32_t Entry = Regions.at(From.Kernel.Counters.at(0)).Slot;
  double AtEdges = 0;
  double Inside = 0;
  for (LogStart = From.Plan.LogsStart;
       LogWords && LogStart + LogWords <= From.Plan.Words;
       LogStart += LogWords) {
    double Present = 0;
    for (size_t Item = 0; Item < Stride; ++Item)
      Present += word(Entry, Item);
    (Weights.size() < EdgeLogs ? AtEdges : Inside) += Present;
    Weights.push_back(Present > 0);
  }
  for (size_t Index = 0; Index < Weights.size(); ++Index)
    if (Weights[Index] > 0 && Inside == 0)
      Weights[Index] = Items / AtEdges;
    else if (Weights[Index] > 0 && Index >= EdgeLogs)
      Weights[Index] = (Items - AtEdges) / Inside;
  return Weights;
}

Tallied Tally::figures(uint64_t Items) {
  if (From.CountsAllGroups)
    readSums();
  const std::vector<double> Weights = weightsOfLogs(static_cast<double>(Items));
  GroupWork Work;
  for (size_t Index = 0; Index < Weights.size(); ++Index) {
    LogStart = From.Plan.LogsStart + Index * rowsOf(From.Kernel) * Stride;
    LogWeight = Weights[Index];
    if (LogWeight > 0)
      Work.add(readLog(), LogWeight);
  }
  if (Work.Groups == 0)
    return {};
  for (size_t Which = 0; Which < std::size(Figures); ++Which)
    Sums[{WholeKernel, static_cast<Figure>(Which)}] = 0;
  double InSource = 0;
  double Unreached = 0;
  const double InDoubt = estimateSubGroupRuns();
  for (const uint32_t Index : From.Kernel.Counters) {
    addRegion(Index, Runs[Index]);
    const double Operations = operationsIn(Regions[Index]);
    InSource += Operations;
    Unreached += Runs[Index] == 0 ? Operations : 0;
  }
  const bool HasOtherLateRounds =
      InDoubt > Sums[{WholeKernel, Figure::Operations}] / 20;
  Sums[{WholeKernel, Figure::Items}] = static_cast<double>(Items);
  Sums[{WholeKernel, Figure::SubGroupSize}] = Model.SubGroupSize;
  Sums[{WholeKernel, Figure::SectorBytes}] = Model.SectorBytes;
  Sums[{WholeKernel, Figure::Banks}] = Model.Banks;
  return {std::move(Sums), Work.relativeVariance(),
          Work.Most > 1.5 * Work.mean() ||
              Work.relativeVariance() > 0.05 * 0.05,
          Unreached > InSource / 2, HasOtherLateRounds};
}

} // namespace

Tallied tally(const TwinResults &From, DeviceModel Model, uint64_t Items) {
  return Tally(From, Model).figures(Items);
}

} // namespace gpuinstr::opencl
