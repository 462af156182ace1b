#include "profile/Callers.h"

#include "llvm/ADT/MapVector.h"

namespace gpuinstr {
namespace {

using Rows = std::vector<const Row *>;

uint64_t nsOf(const Cost &Own, TimeOn Side) {
  return Side == TimeOn::Device ? Own.DeviceNs : Own.HostNs;
}

uint64_t nsOf(const Totals &Sum, TimeOn Side) {
  return (Side == TimeOn::Device ? Sum.DeviceNs : Sum.HostNs).value_or(0);
}

/// The distance of the nearest caller in which the rows differ, from Nearest
/// on, or nothing if they differ in none.
std::optional<size_t> sharedCallers(const Rows &Parts, size_t Nearest = 0) {
  const auto From = [&](const std::vector<const Location *> &Callers) {
    return Callers.begin() + std::min(Nearest, Callers.size());
  };
  const std::vector<const Location *> First = Parts.front()->Of.From->callers();
  std::optional<size_t> Shared;
  for (const Row *Part : llvm::drop_begin(Parts)) {
    const std::vector<const Location *> Own = Part->Of.From->callers();
    const auto [InFirst, InOwn] =
        std::mismatch(From(First), First.end(), From(Own), Own.end(),
                      [](const Location *A, const Location *B) {
                        return A->SameLine == B->SameLine;
                      });
    if (InFirst != First.end() || InOwn != Own.end())
      Shared = std::min<size_t>(Shared.value_or(SIZE_MAX), InOwn - Own.begin());
  }
  return Shared;
}

/// Divides rows by their caller at this distance, most time first.
std::vector<std::pair<CallerShare, Rows>>
byCaller(const Rows &Parts, size_t Distance, unsigned Level, TimeOn Side) {
  llvm::MapVector<const Location *, std::pair<CallerShare, Rows>> ByLine;
  for (const Row *Part : Parts) {
    const std::vector<const Location *> Callers = Part->Of.From->callers();
    const Location *At =
        Distance < Callers.size() ? Callers[Distance] : nullptr;
    auto &[Share, Own] = ByLine[At ? At->SameLine : nullptr];
    Share.At = At;
    Share.Level = Level;
    Share.Own.add(Part->Sum);
    Own.push_back(Part);
  }
  std::vector<std::pair<CallerShare, Rows>> Sorted;
  for (auto &[Line, Entry] : ByLine)
    Sorted.push_back(std::move(Entry));
  llvm::stable_sort(Sorted, [&](const auto &A, const auto &B) {
    return std::pair(nsOf(A.first.Own, Side), A.first.Own.HostNs) >
           std::pair(nsOf(B.first.Own, Side), B.first.Own.HostNs);
  });
  return Sorted;
}

/// Folds the small callers of each level into one entry, and keeps the second
/// level only where it tells something.
std::vector<CallerShare> mainCallers(llvm::ArrayRef<CallerShare> All,
                                     TimeOn Side, uint64_t WholeNs) {
  constexpr size_t AlwaysShown = 2;
  constexpr size_t UsuallyShown = 5;
  constexpr size_t MostShown = 10;
  std::vector<CallerShare> Shown;
  const auto IsShown = [&](size_t Index, size_t Count, const CallerShare &Own) {
    const uint64_t LeastNs = WholeNs / (Index < UsuallyShown ? 1000 : 100);
    return Index < AlwaysShown ||
           (Index < MostShown &&
            (Index + 1 == Count || nsOf(Own.Own, Side) >= LeastNs));
  };
  const auto AddTo = [](CallerShare &Rest, const CallerShare &Small) {
    Rest.Own.add(Small.Own);
    ++Rest.Others;
  };
  const auto IsSecond = [](const CallerShare &Own) { return Own.Level == 2; };
  const size_t Firsts = All.size() - llvm::count_if(All, IsSecond);
  CallerShare Rest{nullptr, {}, 1};
  for (size_t Index = 0; !All.empty(); ++Index) {
    const CallerShare &First = All.front();
    const llvm::ArrayRef<CallerShare> Second =
        All.drop_front().take_while(IsSecond);
    All = All.drop_front(1 + Second.size());
    if (Rest.Others || !IsShown(Index, Firsts, First)) {
      AddTo(Rest, First);
      continue;
    }
    Shown.push_back(First);
    // A second level says little if one of several callers has nearly all the
    // time.
    const uint64_t Ns = nsOf(First.Own, Side);
    if (Second.empty() || Ns < WholeNs / (Second.size() == 1 ? 50 : 20) ||
        (Second.size() > 1 && nsOf(Second.front().Own, Side) > Ns - Ns / 4))
      continue;
    CallerShare Inner{nullptr, {}, 2};
    for (const auto &[Place, Own] : llvm::enumerate(Second))
      if (!Inner.Others && IsShown(Place, Second.size(), Own))
        Shown.push_back(Own);
      else
        AddTo(Inner, Own);
    if (Inner.Others)
      Shown.push_back(Inner);
  }
  if (Rest.Others)
    Shown.push_back(Rest);
  return Shown;
}

/// If the first level has just one caller, removes it and moves the second up.
const Location *takeSoleCaller(std::vector<CallerShare> &Callers) {
  if (llvm::count_if(Callers,
                     [](const CallerShare &Own) { return Own.Level == 1; }) !=
          1 ||
      !Callers.front().At)
    return nullptr;
  const Location *Sole = Callers.front().At;
  Callers.erase(Callers.begin());
  for (CallerShare &Own : Callers)
    Own.Level = 1;
  return Sole;
}

/// A CUDA library picks such a kernel, and its name means little to the user.
/// OpenCL kernels are named by hand even when a library launches them.
bool isLibrarysChoice(const Subject &Of) {
  return Of.Kind == GPUINSTR_KIND_KERNEL && !Of.isOpenCL() && !Of.Label &&
         Of.From && !Of.From->IsDirect && Of.From->Where.IsUsers;
}

} // namespace

CallerSplits::CallerSplits(const Profile &Run) : Run(Run) {
  llvm::DenseMap<const Location *, Rows> AtLine;
  for (const Row &Part : Run.Rows)
    if (Part.Of.Kind != GPUINSTR_KIND_RANGE)
      AtLine[Part.Of.From->Where.SameLine].push_back(&Part);
  for (const auto &[Line, Parts] : AtLine)
    if (const std::optional<size_t> Shared = sharedCallers(Parts)) {
      SharedCallers[Line] = *Shared;
      for (const Row *Part : Parts)
        RowsByLine[groupOf(Part->Of, Grouping::Line)].push_back(Part);
    }
}

std::vector<CallerShare>
CallerSplits::split(const std::vector<const Subject *> &Lines,
                    TimeOn Side) const {
  Rows Parts;
  for (const Subject *Line : Lines)
    if (Line->From)
      if (const auto Own = RowsByLine.find(groupOf(*Line, Grouping::Line));
          Own != RowsByLine.end())
        llvm::append_range(Parts, Own->second);
  std::vector<CallerShare> Shares;
  if (Parts.empty())
    return Shares;
  const size_t Shared =
      SharedCallers.lookup(Parts.front()->Of.From->Where.SameLine);
  const auto Firsts = byCaller(Parts, Shared, 1, Side);
  // The second level is where the callers of the whole function differ, even if
  // one line of it is always reached from the same place.
  llvm::DenseMap<const Location *, Rows> InFunction;
  for (const auto &[Share, Own] : Firsts)
    if (Share.At)
      llvm::append_range(InFunction[Share.At->InFunction], Own);
  llvm::DenseMap<const Location *, std::optional<size_t>> ForFunction;
  for (const auto &[Function, Own] : InFunction)
    ForFunction[Function] = sharedCallers(Own, Shared + 1);
  for (const auto &[Share, Own] : Firsts) {
    Shares.push_back(Share);
    if (const std::optional<size_t> Further =
            Share.At ? ForFunction[Share.At->InFunction] : std::nullopt)
      llvm::append_range(
          Shares, llvm::make_first_range(byCaller(Own, *Further, 2, Side)));
  }
  return Shares;
}

std::vector<CallerShare> CallerSplits::callersOf(const Subject &Line) const {
  return split({&Line}, TimeOn::Device);
}

std::vector<RankedLine>
CallerSplits::ranked(const std::vector<const Row *> &Lines, TimeOn Side) const {
  constexpr size_t FewestGathered = 3;
  llvm::DenseMap<const Location *, Rows> Chosen;
  for (const Row *Line : Lines)
    if (isLibrarysChoice(Line->Of))
      Chosen[Line->Of.From->Where.SameLine].push_back(Line);
  const uint64_t WholeNs =
      Side == TimeOn::Device
          ? Run.Overall.DeviceNs.value_or(0)
          : Run.WallNs * std::max<size_t>(Run.Ranks.size(), 1);
  std::vector<RankedLine> Ranked;
  for (const Row *Line : Lines) {
    const Rows Alone = {Line};
    const Rows &Together = isLibrarysChoice(Line->Of)
                               ? Chosen[Line->Of.From->Where.SameLine]
                               : Alone;
    const Rows &Members = Together.size() >= FewestGathered ? Together : Alone;
    if (Members.front() != Line)
      continue;
    RankedLine &New =
        Ranked.emplace_back(RankedLine{{Line->Of, {}}, Members.size(), {}});
    std::vector<const Subject *> Subjects;
    for (const Row *Member : Members) {
      New.Whole.Sum.add(Member->Sum);
      Subjects.push_back(&Member->Of);
    }
    std::vector<CallerShare> Callers = split(Subjects, Side);
    New.SoleCaller = takeSoleCaller(Callers);
    const uint64_t LeastNs = WholeNs / (Side == TimeOn::Device ? 50 : 20);
    if (nsOf(New.Whole.Sum, Side) >= LeastNs)
      New.Callers = mainCallers(Callers, Side, WholeNs);
  }
  llvm::stable_sort(Ranked, [&](const RankedLine &A, const RankedLine &B) {
    return nsOf(A.Whole.Sum, Side) > nsOf(B.Whole.Sum, Side);
  });
  return Ranked;
}

} // namespace gpuinstr
