#include "analysis/diff/Comparison.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace gpuinstr {
namespace {

/// Least is a lower bound on the noise, which applies even if the runs agree
/// exactly.
Shift changeOf(const Series &Before, const Series &After, double Least = 0) {
  return {Before.median(), After.median(),
          std::max(Least, Before.spread() + After.spread())};
}

/// The noise to expect in a time. Times that depend on the host or on its link
/// to the GPU vary far more than times on the GPU alone.
double usualNoise(double Ns, bool DependsOnHost, size_t Runs) {
  return Ns * (!DependsOnHost ? 0.02 : Runs >= EnoughRuns ? 0.1 : 1);
}

double deviceNoise(const LineChange &Line, size_t Runs, double Ns) {
  constexpr double OnceNs = 2000;
  constexpr double EachNs = 200;
  const SideLine &Latest = Line.latest();
  // Copies that involve the host get the host's larger noise allowance, unless
  // their bytes or calls grew, which makes a slowdown certain.
  const bool DependsOnHost = Latest.Kind == GPUINSTR_KIND_COPY &&
                             Latest.Direction != GPUINSTR_DIRECTION_DTOD &&
                             !Line.bytes().exceeds(0.05) &&
                             !Line.calls().exceeds(0.05);
  double Noise = usualNoise(Ns, DependsOnHost, Runs) + OnceNs +
                 EachNs * Line.calls().Before;
  if (Latest.IsEstimate || Line.Before->IsEstimate)
    Noise +=
        std::max(0.1 * Ns,
                 std::hypot(Latest.of(FigureId::DeviceErrorNs).median(),
                            Line.Before->of(FigureId::DeviceErrorNs).median()));
  // One launch among many may have been preempted for a time slice or two, so
  // count the growth of the longest launch as noise.
  constexpr double LongestPauseNs = 5e6;
  if (Runs < EnoughRuns && Line.calls().Before >= 10)
    Noise +=
        std::clamp(Latest.of(FigureId::DeviceMaxNs).median() -
                       1.5 * Line.Before->of(FigureId::DeviceMaxNs).median(),
                   0.0, LongestPauseNs);
  return Noise;
}

LineChange compareLine(const LinePair &Pair, size_t Runs) {
  static const SideLine Absent;
  const SideLine &Old = Pair.first ? *Pair.first : Absent;
  const SideLine &New = Pair.second ? *Pair.second : Absent;
  const auto Lesser = [&](const Figure &Which) {
    return std::min(Old.of(Which).median(), New.of(Which).median());
  };
  const auto Compare = [&](const Figure &Which, double LeastNoise) {
    return changeOf(Old.of(Which), New.of(Which), LeastNoise);
  };
  const Figure &Device = figure(FigureId::DeviceNs);
  const Figure &Host = figure(FigureId::HostNs);
  LineChange Line{Pair.first, Pair.second, {}, {}, {}};
  for (const Figure &Which : rowFigures())
    if (Which.has(option::InDiff) && &Which != &Device && &Which != &Host)
      Line.Others[&Which] =
          Compare(Which, Which.In == Unit::Nanoseconds
                             ? usualNoise(Lesser(Which), true, Runs)
                             : 0);
  constexpr double LeastHostNs = 1e6;
  Line.DeviceNs = Compare(Device, Pair.first && Pair.second
                                      ? deviceNoise(Line, Runs, Lesser(Device))
                                      : 0);
  Line.HostNs =
      Compare(Host, LeastHostNs + usualNoise(Lesser(Host), true, Runs));
  return Line;
}

} // namespace

const char *LineChange::status() const {
  if (!Before || !After)
    return Before ? "vanished" : "appeared";
  if (time().exceedsNoise())
    return time().After > time().Before ? "slower" : "faster";
  return IsRegression                                       ? "slower"
         : calls().exceedsNoise() || bytes().exceedsNoise() ? "changed"
                                                            : "same";
}

bool Comparison::fails() const {
  return TotalIsRegression || llvm::any_of(Lines, [](const LineChange &L) {
           return L.IsRegression;
         });
}

Comparison compare(const Side &Before, const Side &After, const Gate &Limit) {
  const size_t Runs = std::min(Before.runs(), After.runs());
  Comparison Found{Before.runs(),
                   After.runs(),
                   Limit,
                   {},
                   changeOf(Before.WallNs, After.WallNs,
                            usualNoise(Before.WallNs.median(), true, Runs)),
                   false,
                   {},
                   {}};
  const auto Exceeds = [&](const Shift &Delta) {
    return Limit.Fraction && Delta.exceeds(*Limit.Fraction);
  };
  // The gate on the total sums only the changes that exceed their line's noise.
  // Otherwise the noise of a slow copy could hide new work.
  double RealChange = 0;
  for (const LinePair &Pair : matchLines(Before, After)) {
    LineChange &Line = Found.Lines.emplace_back(compareLine(Pair, Runs));
    Line.IsRegression =
        Pair.first && Pair.second &&
        (Exceeds(Line.DeviceNs) || (Limit.WithHost && Exceeds(Line.HostNs)));
    Found.DeviceNs.Before += Line.DeviceNs.Before;
    Found.DeviceNs.After += Line.DeviceNs.After;
    Found.DeviceNs.Noise += Line.DeviceNs.Noise;
    RealChange += Line.DeviceNs.exceedsNoise()
                      ? Line.DeviceNs.After - Line.DeviceNs.Before
                      : 0;
  }
  // If the total fails the gate, clear its noise, so that the report does not
  // also call the change "within the noise".
  if (Exceeds({Found.DeviceNs.Before, Found.DeviceNs.Before + RealChange, 0}))
    Found.DeviceNs.Noise = 0;
  Found.TotalIsRegression =
      Exceeds({Found.DeviceNs.Before, Found.DeviceNs.Before + RealChange, 0}) ||
      (Limit.WithHost && Exceeds(Found.WallNs));
  const auto Rank = [](const LineChange &L) {
    return std::tuple(L.IsRegression,
                      std::abs(L.DeviceNs.After - L.DeviceNs.Before),
                      std::abs(L.HostNs.After - L.HostNs.Before));
  };
  llvm::stable_sort(Found.Lines, [&](const LineChange &A, const LineChange &B) {
    return Rank(A) > Rank(B);
  });
  for (const Side *Runs : {&Before, &After}) {
    if (!Runs->Unreliable)
      continue;
    Found.Flaws.push_back(*Runs->Unreliable);
    if (Runs->LacksTimes && Runs->Unreliable->Why == Flaw::Cause::DidNotFinish)
      Found.Flaws.push_back(
          {Flaw::Cause::LacksDeviceTimes, Runs->Unreliable->Path});
  }
  Found.HiddenByNoise =
      llvm::count_if(Found.Lines, [&](const LineChange &Line) {
        return Line.Before && !Line.DeviceNs.exceedsNoise() &&
               Line.DeviceNs.After > Found.DeviceNs.After / 10 &&
               Exceeds({Line.DeviceNs.Before, Line.DeviceNs.After, 0});
      });
  return Found;
}

} // namespace gpuinstr
