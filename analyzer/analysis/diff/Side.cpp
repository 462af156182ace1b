#include "analysis/diff/Side.h"

#include "profile/Grouping.h"
#include "support/Invariant.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace gpuinstr {
namespace {

std::vector<SideLine> linesOf(const Profile &Run) {
  std::vector<SideLine> Lines;
  for (const Row &Whole : groupRows(Run, Grouping::Line)) {
    const auto &[Of, Sum] = Whole;
    SideLine &Line = Lines.emplace_back(
        SideLine{Of.From ? Of.From->Where : Location(), Of.Kind.value_or(0),
                 Of.Api, Of.Name, Of.Means.Direction, Sum.DeviceIsEstimate});
    Line.Label = Of.Label ? *Of.Label : "";
    for (const Figure &Which : rowFigures())
      if (Which.has(option::InDiff) ||
          &Which == &figure(FigureId::DeviceMaxNs) ||
          &Which == &figure(FigureId::DeviceErrorNs))
        Line.Figures[&Which].Values = {
            Which.numberOf(Whole).value_or(0) *
            (Which.has(option::LacksProfiled) ? Sum.scaleForProfiled() : 1)};
  }
  return Lines;
}

} // namespace

double Series::median() const {
  std::vector<double> Sorted = Values;
  llvm::sort(Sorted);
  return Sorted.empty()
             ? 0
             : (Sorted[Sorted.size() / 2] + Sorted[(Sorted.size() - 1) / 2]) /
                   2;
}

double Series::spread() const {
  Series Distances;
  const double Middle = median();
  for (const double Value : Values)
    Distances.Values.push_back(std::abs(Value - Middle));
  return 3 * Distances.median();
}

const Series &SideLine::of(const Figure &Which) const {
  static const Series Absent;
  const auto Known = Figures.find(&Which);
  return Known == Figures.end() ? Absent : Known->second;
}

void Side::add(const Profile &Run, const std::string &Path) {
  WallNs.Values.push_back(static_cast<double>(Run.WallNs));
  if (llvm::any_of(Run.Recordings, [](const Recording &Source) {
        return !Source.Damage.empty();
      }))
    Unreliable = {Flaw::Cause::IsDamaged, Path};
  else if (llvm::any_of(Run.Processes, [](const Process &P) {
             return !P.Complete || P.DeviceError;
           }))
    Unreliable = {Flaw::Cause::DidNotFinish, Path};
  else if (!Run.Overall.Timed || !Run.Overall.hasEnoughDeviceTimes(Run.Lost))
    Unreliable = {Flaw::Cause::LacksDeviceTimes, Path};
  LacksTimes |= !Run.Overall.hasEnoughDeviceTimes(Run.Lost);
  // A run that only passes messages is not empty.
  if (const bool IsEmpty = !Run.Overall.Timed && !Run.Overall.MpiNs;
      IsEmpty || Run.isBlind()) {
    LacksWork = true;
    Unreliable = {Run.isBlind() ? Flaw::Cause::IsBlind : Flaw::Cause::IsEmpty,
                  Path};
  }
  Side Latest;
  Latest.Lines = linesOf(Run);
  std::vector<SideLine> Merged;
  for (const auto &[Old, New] : matchLines(*this, Latest)) {
    SideLine &Line = Merged.emplace_back(New ? *New : *Old);
    Line.IsEstimate |= Old && Old->IsEstimate;
    for (auto &[Which, Own] : Line.Figures) {
      Own.Values =
          Old ? Old->of(*Which).Values : std::vector<double>(runs() - 1);
      Own.Values.push_back(New ? New->of(*Which).Values.front() : 0);
      invariant(Own.Values.size() == runs(),
                "a series has a value for each run");
    }
  }
  Lines = std::move(Merged);
}

std::vector<const SideLine *> Side::lines() const {
  std::vector<const SideLine *> List;
  llvm::append_range(List, llvm::make_pointer_range(Lines));
  llvm::stable_sort(List, [](const SideLine *A, const SideLine *B) {
    return std::tie(A->Where.File, A->Where.Line, A->Where.Function, A->Api,
                    A->Name) < std::tie(B->Where.File, B->Where.Line,
                                        B->Where.Function, B->Api, B->Name);
  });
  return List;
}

} // namespace gpuinstr
