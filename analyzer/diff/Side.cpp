#include "diff/Side.h"

#include "model/Grouping.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace gpuinstr {
namespace {

std::vector<SideLine> linesOf(const Profile &Run) {
  std::vector<SideLine> Lines;
  for (const auto &[Of, Sum] : groupRows(Run, Grouping::Line)) {
    // Launches that gave counters took their time too.
    const double Scale =
        1 + static_cast<double>(Sum.Profiled) / std::max<double>(Sum.Timed, 1);
    const auto One = [](Count Value, double Factor = 1) {
      return Series{{static_cast<double>(Value.value_or(0)) * Factor}};
    };
    Lines.push_back({Of.From ? Of.From->Where : Location(), Of.Kind.value_or(0),
                     Of.Api, Of.Name, One(Sum.Device.Sum, Scale),
                     One(Sum.Host.Sum, Scale), One(Sum.Calls), One(Sum.Bytes),
                     One(Sum.Device.Max), Sum.DeviceIsEstimate});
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

void Side::add(const Profile &Run) {
  WallNs.Values.push_back(static_cast<double>(Run.wallNs()));
  if (llvm::any_of(Run.Processes, [](const Process &P) {
        return !P.Complete || P.DeviceError;
      }))
    Flaw = Run.Folder + " did not finish well";
  else if (!Run.Overall.Timed ||
           Run.Overall.Untimed + Run.Lost > Run.Overall.Timed / 100)
    Flaw = Run.Folder + " lacks device times";
  Side Latest;
  Latest.Lines = linesOf(Run);
  std::vector<SideLine> Merged;
  for (const auto &[Old, New] : matchLines(*this, Latest)) {
    SideLine &Line = Merged.emplace_back(New ? *New : *Old);
    Line.IsEstimate |= Old && Old->IsEstimate;
    for (Series SideLine::*Figure :
         {&SideLine::DeviceNs, &SideLine::HostNs, &SideLine::Calls,
          &SideLine::Bytes, &SideLine::LongestNs}) {
      std::vector<double> &Values = (Line.*Figure).Values;
      Values = Old ? (Old->*Figure).Values : std::vector<double>(runs() - 1);
      Values.push_back(New ? (New->*Figure).Values.front() : 0);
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
