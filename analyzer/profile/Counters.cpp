#include "profile/Counters.h"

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

std::optional<double> Counters::mean(std::string_view Name) const {
  const auto Found = Whole.find(Name);
  return Found == Whole.end() ? std::nullopt
                              : std::optional(Found->second.mean());
}

double Counters::mean(const Sums &Line, std::string_view Name) const {
  const auto Part = Line.find(Name);
  const auto All = Whole.find(Name);
  if (Part == Line.end() || All == Whole.end())
    return 0;
  return Part->second / std::max<double>(All->second.Samples, 1);
}

} // namespace gpuinstr
