#include "profile/Grouping.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

/// Identifies a location by file and line, or by module and function if it has
/// no line.
std::string keyOf(const Location &Place) {
  return Place.Line ? Place.Source + ":" + std::to_string(Place.Line)
                    : Place.Module + ":" + Place.Function;
}

const Location *scopeOf(const Location &Place, Grouping By) {
  return By == Grouping::Function ? Place.InFunction : Place.InFile;
}

template <typename Value> void keepIfEqual(Value &Kept, const Value &Other) {
  if (Kept != Other)
    Kept = {};
}

void keepCommon(Subject &Kept, const Subject &Other) {
  keepIfEqual(Kept.Kind, Other.Kind);
  keepIfEqual(Kept.Api, Other.Api);
  keepIfEqual(Kept.Name, Other.Name);
  keepIfEqual(Kept.Means.Family, Other.Means.Family);
  keepIfEqual(Kept.Means.Direction, Other.Means.Direction);
  Kept.Means.Traits &= Other.Means.Traits;
  keepIfEqual(Kept.In, Other.In);
  keepIfEqual(Kept.Rank, Other.Rank);
  keepIfEqual(Kept.Source, Other.Source);
  keepIfEqual(Kept.Destination, Other.Destination);
  keepIfEqual(Kept.Label, Other.Label);
  keepIfEqual(Kept.InRange, Other.InRange);
  keepIfEqual(Kept.OnStream, Other.OnStream);
  keepIfEqual(Kept.OnDevice, Other.OnDevice);
  if (Kept.From && Kept.From->Where.SameLine != Other.From->Where.SameLine)
    Kept.From = nullptr;
}

Spread spreadOf(const Totals &Sum, uint64_t RankTimes::*Which,
                const std::vector<int64_t> &Ranks) {
  Spread Result{Sum.ByRank.size() < Ranks.size() ? 0 : UINT64_MAX, 0, 0,
                Sum.ByRank.begin()->first};
  for (const auto &[Rank, Times] : Sum.ByRank) {
    const uint64_t Ns = Times.*Which;
    Result.MinNs = std::min(Result.MinNs, Ns);
    Result.MeanNs += Ns;
    if (Ns > Result.MaxNs)
      std::tie(Result.MaxNs, Result.SlowestRank) = std::pair(Ns, Rank);
  }
  Result.MeanNs /= Ranks.size();
  return Result;
}

/// Adds up the rows by group. If Ranks lists several ranks, it also computes
/// the spread of each group's time over them.
template <typename RowRange>
std::vector<Row> addedUp(const RowRange &Rows, Grouping By,
                         const std::vector<int64_t> &Ranks = {}) {
  const bool MixesKinds =
      By == Grouping::Stream || By == Grouping::Device || By == Grouping::Rank;
  std::vector<Row> Groups;
  std::map<GroupKey, size_t> Places;
  for (const Row &Part : Rows) {
    // Leave ranges out of groups that mix kinds of operation, or the time of
    // the calls inside a range would be counted twice.
    if (Part.Of.Kind == GPUINSTR_KIND_RANGE && (MixesKinds || isByScope(By)))
      continue;
    const auto [Place, IsNew] =
        Places.try_emplace(groupOf(Part.Of, By), Groups.size());
    Row &Group = IsNew ? Groups.emplace_back(Part) : Groups[Place->second];
    if (IsNew && isByScope(By))
      Group.Of.Scope = scopeOf(Part.Of.From->Where, By);
    if (!IsNew) {
      keepCommon(Group.Of, Part.Of);
      Group.Sum.add(Part.Sum);
    }
    if (Ranks.size() > 1 && Part.Of.Rank && !MixesKinds) {
      RankTimes &Own = Group.Sum.ByRank[*Part.Of.Rank];
      Own.DeviceNs += Part.Sum.DeviceNs.value_or(0);
      Own.HostNs += Part.Sum.HostNs.value_or(0);
    }
  }
  for (auto &[Of, Sum] : Groups) {
    if (!Sum.ByRank.empty() && Sum.DeviceNs)
      Sum.DeviceSpread = spreadOf(Sum, &RankTimes::DeviceNs, Ranks);
    if (!Sum.ByRank.empty() && Sum.HostNs)
      Sum.HostSpread = spreadOf(Sum, &RankTimes::HostNs, Ranks);
  }
  return Groups;
}

void sortByTime(std::vector<Row> &Rows) {
  llvm::stable_sort(Rows, [](const Row &A, const Row &B) {
    return std::tie(A.Sum.DeviceNs, A.Sum.InclusiveDeviceNs, A.Sum.HostNs) >
           std::tie(B.Sum.DeviceNs, B.Sum.InclusiveDeviceNs, B.Sum.HostNs);
  });
}

/// A function or file that only calls others gets a row too.
std::vector<Row> scopeRows(const Profile &Run, Grouping By) {
  llvm::MapVector<const Location *, Cost> Inclusive;
  for (const auto &[Of, Sum] : Run.Rows) {
    if (!Sum.DeviceNs)
      continue;
    // Recursion must not count the work twice.
    llvm::SmallSetVector<const Location *, 16> Scopes;
    Scopes.insert(scopeOf(Of.From->Where, By));
    for (const Location *Caller : Of.From->callers())
      Scopes.insert(scopeOf(*Caller, By));
    for (const Location *Scope : Scopes)
      Inclusive[Scope].add(Sum);
  }
  std::vector<Row> Groups = addedUp(Run.Rows, By, Run.Ranks);
  llvm::DenseMap<const Location *, size_t> Places;
  for (const auto &[Index, Group] : llvm::enumerate(Groups))
    Places[Group.Of.Scope] = Index;
  for (const auto &[Scope, All] : Inclusive) {
    const auto [Place, IsNew] = Places.try_emplace(Scope, Groups.size());
    if (IsNew)
      Groups.emplace_back().Of.Scope = Scope;
    Totals &Sum = Groups[Place->second].Sum;
    Sum.InclusiveDeviceNs = All.DeviceNs;
    Sum.DeviceIsEstimate |= All.DeviceIsEstimate;
  }
  return Groups;
}

/// Whether the range lies inside another of the same name.
bool isRecursive(const Range &Inner) {
  for (const Range *Outer = Inner.Parent; Outer; Outer = Outer->Parent)
    if (Outer->Unnested == Inner.Unnested)
      return true;
  return false;
}

/// With ByName, the ranges of one name are one range, wherever they are nested.
/// Time inside several of them then counts once.
std::vector<Row> rangeRows(const Profile &Run, bool ByName) {
  std::vector<Row> Entries;
  std::map<const Range *, Totals> Inside;
  for (const Row &Part : Run.Rows) {
    if (Part.Of.Kind == GPUINSTR_KIND_RANGE || !Part.Of.InRange) {
      auto &[Of, Sum] = Entries.emplace_back(Part);
      if (ByName && Of.InRange && isRecursive(*Of.InRange))
        Sum.HostNs = 0;
      if (ByName && Of.InRange)
        Of.InRange = Of.InRange->Unnested;
      continue;
    }
    Totals Work = Part.Sum;
    Work.clearOwnCalls();
    Work.Bytes =
        Part.Of.Kind == GPUINSTR_KIND_ALLOC ? std::nullopt : Work.Bytes;
    std::set<const Range *> Around;
    for (const Range *Outer = Part.Of.InRange; Outer; Outer = Outer->Parent)
      Around.insert(ByName ? Outer->Unnested : Outer);
    for (const Range *Outer : Around)
      Inside[Outer].add(Work);
  }
  std::vector<Row> Groups = addedUp(Entries, Grouping::Range);
  for (Row &Group : Groups)
    if (const auto Work = Inside.extract(Group.Of.InRange))
      Group.Sum.add(Work.mapped());
    else if (!Group.Of.InRange)
      Group.Of = {};
  // The remaining ranges contain work but have no row of their own, because
  // they began while recording was stopped.
  for (const auto &[Entered, Work] : Inside)
    Groups.push_back({{GPUINSTR_KIND_RANGE, "", Entered->Name, nullptr, nullptr,
                       nullptr, nullptr, Entered},
                      Work});
  return Groups;
}

} // namespace

GroupKey groupOf(const Subject &Of, Grouping By) {
  if (By == Grouping::Stream)
    return {{}, Of.OnStream};
  if (isByRange(By))
    return {{}, Of.InRange};
  if (By == Grouping::Device)
    return {{}, Of.OnDevice};
  if (isByScope(By))
    return {{}, scopeOf(Of.From->Where, By)};
  if (By == Grouping::Rank)
    return {{Of.Rank ? std::to_string(*Of.Rank) : ""}, nullptr};
  std::vector<std::string> Words = {kindName(Of.Kind.value_or(0)).str(),
                                    Of.Name};
  if (By != Grouping::Name)
    Words.insert(Words.end(), {Of.Api, keyOf(Of.From->Where)});
  if (By == Grouping::Path) {
    std::string &Lines = Words.emplace_back();
    for (const Location &Caller : Of.From->Path)
      Lines +=
          llvm::utohexstr(reinterpret_cast<uintptr_t>(Caller.SameLine)) + ' ';
  }
  return {Words, nullptr};
}

const std::map<std::string, Grouping> &groupingsByName() {
  static const std::map<std::string, Grouping> Names = {
      {"line", Grouping::Line},
      {"name", Grouping::Name},
      {"path", Grouping::Path},
      {"function", Grouping::Function},
      {"file", Grouping::File},
      {"stream", Grouping::Stream},
      {"device", Grouping::Device},
      {"range", Grouping::Range},
      {"range-name", Grouping::RangeName},
      {"rank", Grouping::Rank},
  };
  return Names;
}

llvm::StringRef groupingName(Grouping By) {
  return llvm::find_if(groupingsByName(),
                       [&](const auto &Entry) { return Entry.second == By; })
      ->first;
}

std::vector<Row> groupRows(const Profile &Run, Grouping By) {
  std::vector<Row> Groups = isByRange(By)
                                ? rangeRows(Run, By == Grouping::RangeName)
                            : isByScope(By) ? scopeRows(Run, By)
                                            : addedUp(Run.Rows, By, Run.Ranks);
  sortByTime(Groups);
  return Groups;
}

std::vector<Row> linesByDeviceModel(const Profile &Run) {
  // The first device of each model represents all the devices of that model.
  std::map<DeviceModel, const Device *> Firsts;
  std::map<const Device *, const Device *> StandIns;
  for (const Device &On : Run.Devices)
    StandIns[&On] = Firsts.try_emplace(modelOf(On), &On).first->second;
  StandIns[nullptr] = Firsts.size() == 1 ? &Run.Devices.front() : nullptr;
  llvm::MapVector<const Device *, std::vector<const Row *>> ByModel;
  for (const Row &Part : Run.Rows)
    ByModel[StandIns[Part.Of.OnDevice]].push_back(&Part);
  std::vector<Row> Groups;
  for (const auto &[StandIn, Rows] : ByModel)
    for (Row &Group : addedUp(llvm::make_pointee_range(Rows), Grouping::Line)) {
      if (!Group.Of.OnDevice)
        Group.Of.OnDevice = StandIn;
      Groups.push_back(std::move(Group));
    }
  sortByTime(Groups);
  return Groups;
}

std::vector<Row> peerCopies(const Profile &Run) {
  std::map<std::pair<const Device *, const Device *>, std::vector<Row>> ByRoute;
  for (const Row &Part : Run.Rows)
    if (Part.Of.Source)
      ByRoute[{Part.Of.Source, Part.Of.Destination}].push_back(Part);
  std::vector<Row> Groups;
  for (const auto &[Route, Rows] : ByRoute)
    llvm::append_range(Groups, addedUp(Rows, Grouping::Line));
  sortByTime(Groups);
  return Groups;
}

} // namespace gpuinstr
