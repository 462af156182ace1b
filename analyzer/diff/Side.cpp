#include "diff/Side.h"

#include "model/Grouping.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {

double Series::median() const {
  std::vector<double> Sorted = Values;
  llvm::sort(Sorted);
  return Sorted.empty()
             ? 0
             : (Sorted[Sorted.size() / 2] + Sorted[(Sorted.size() - 1) / 2]) /
                   2;
}

double Series::spread() const {
  std::vector<double> Sorted = Values;
  llvm::sort(Sorted);
  const size_t Dropped = Sorted.size() >= 5 ? 1 : 0;
  return Sorted.empty() ? 0
                        : Sorted[Sorted.size() - 1 - Dropped] - Sorted[Dropped];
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
  for (const auto &[Of, Sum] : groupRows(Run, Grouping::Line)) {
    const Location Where = Of.From ? Of.From->Where : Location();
    SideLine &Line = Lines[{Where.File, Where.Line,
                            Where.Line ? "" : Where.Function, Of.Api, Of.Name}];
    std::tie(Line.Where, Line.Api, Line.Name) =
        std::tie(Where, Of.Api, Of.Name);
    Line.Kind = Of.Kind.value_or(0);
    Line.IsEstimate |= Sum.DeviceIsEstimate;
    // Launches that gave counters took their time too.
    const double Scale =
        1 + static_cast<double>(Sum.Profiled) / std::max<double>(Sum.Timed, 1);
    const auto Add = [&](Series &To, Count Value, double Factor = 1) {
      To.Values.resize(runs());
      To.Values.back() += static_cast<double>(Value.value_or(0)) * Factor;
    };
    Add(Line.DeviceNs, Sum.Device.Sum, Scale);
    Add(Line.HostNs, Sum.Host.Sum, Scale);
    Add(Line.Calls, Sum.Calls);
    Add(Line.Bytes, Sum.Bytes);
    Add(Line.LongestNs, Sum.Device.Max);
  }
  for (auto &[Key, Line] : Lines)
    for (Series *Next : {&Line.DeviceNs, &Line.HostNs, &Line.Calls, &Line.Bytes,
                         &Line.LongestNs})
      Next->Values.resize(runs());
}

std::vector<const SideLine *> Side::lines() const {
  std::vector<const SideLine *> List;
  List.reserve(Lines.size());
  for (const auto &[Key, Line] : Lines)
    List.push_back(&Line);
  return List;
}

} // namespace gpuinstr
