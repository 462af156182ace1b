#include "diff/Comparison.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

/// From this many runs a side, their spread tells the noise.
constexpr size_t EnoughRuns = 3;

/// Least is the noise that even runs which agree may have.
Change changeOf(const Series &Before, const Series &After, double Least = 0) {
  return {Before.median(), After.median(),
          std::max(Least, Before.spread() + After.spread())};
}

/// What the host and its link do moves by far more than what a GPU does alone.
double usualNoise(double Ns, bool DependsOnHost, size_t Runs) {
  return Ns * (!DependsOnHost ? 0.02 : Runs >= EnoughRuns ? 0.1 : 1);
}

double deviceNoise(const LineChange &Line, size_t Runs, double Ns) {
  constexpr double OnceNs = 2000;
  constexpr double EachNs = 200;
  const SideLine &Latest = Line.latest();
  // More bytes or more copies take longer for certain.
  const bool DependsOnHost =
      Latest.Kind == GPUINSTR_KIND_COPY && Latest.Name != "DtoD" &&
      !Line.Bytes.exceeds(0.05) && !Line.Calls.exceeds(0.05);
  double Noise =
      usualNoise(Ns, DependsOnHost, Runs) + OnceNs + EachNs * Line.Calls.Before;
  if (Latest.IsEstimate || Line.Before->IsEstimate)
    Noise += 0.1 * Ns;
  // One launch of many may have been interrupted, for a time slice or two.
  constexpr double LongestPauseNs = 5e6;
  if (Runs < EnoughRuns && Line.Calls.Before >= 10)
    Noise += std::clamp(Latest.LongestNs.median() -
                            1.5 * Line.Before->LongestNs.median(),
                        0.0, LongestPauseNs);
  return Noise;
}

LineChange compareLine(const LinePair &Pair, size_t Runs) {
  static const SideLine Absent;
  const SideLine &Old = Pair.first ? *Pair.first : Absent;
  const SideLine &New = Pair.second ? *Pair.second : Absent;
  LineChange Line{Pair.first,
                  Pair.second,
                  {},
                  {},
                  changeOf(Old.Calls, New.Calls),
                  changeOf(Old.Bytes, New.Bytes)};
  constexpr double LeastHostNs = 1e6;
  const auto Lesser = [](const Series &A, const Series &B) {
    return std::min(A.median(), B.median());
  };
  Line.DeviceNs =
      changeOf(Old.DeviceNs, New.DeviceNs,
               Pair.first && Pair.second
                   ? deviceNoise(Line, Runs, Lesser(Old.DeviceNs, New.DeviceNs))
                   : 0);
  Line.HostNs = changeOf(
      Old.HostNs, New.HostNs,
      LeastHostNs + usualNoise(Lesser(Old.HostNs, New.HostNs), true, Runs));
  return Line;
}

} // namespace

const char *LineChange::status() const {
  if (!Before || !After)
    return Before ? "vanished" : "appeared";
  if (time().isReal())
    return time().After > time().Before ? "slower" : "faster";
  return IsRegression                       ? "slower"
         : Calls.isReal() || Bytes.isReal() ? "changed"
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
  const auto Exceeds = [&](const Change &Next) {
    return Limit.Fraction && Next.exceeds(*Limit.Fraction);
  };
  // A line that has not really changed adds no noise, so that a slow copy does
  // not hide new work in the total.
  double RealChange = 0;
  for (const LinePair &Pair : matchLines(Before, After)) {
    LineChange &Line = Found.Lines.emplace_back(compareLine(Pair, Runs));
    Line.IsRegression =
        Pair.first && Pair.second &&
        (Exceeds(Line.DeviceNs) || (Limit.WithHost && Exceeds(Line.HostNs)));
    Found.DeviceNs.Before += Line.DeviceNs.Before;
    Found.DeviceNs.After += Line.DeviceNs.After;
    Found.DeviceNs.Noise += Line.DeviceNs.Noise;
    RealChange +=
        Line.DeviceNs.isReal() ? Line.DeviceNs.After - Line.DeviceNs.Before : 0;
  }
  // So that a total which fails is never called noise.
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
  for (const Side *Next : {&Before, &After})
    if (!Next->Flaw.empty())
      Found.Notes.push_back(Next->Flaw);
  if (const size_t Hidden =
          llvm::count_if(Found.Lines, [&](const LineChange &L) {
            return L.Before && !L.DeviceNs.isReal() &&
                   L.DeviceNs.After > Found.DeviceNs.After / 10 &&
                   Exceeds({L.DeviceNs.Before, L.DeviceNs.After, 0});
          }))
    Found.Notes.push_back("the GPU time of " + std::to_string(Hidden) +
                          " of the main lines is over the limit, but by less "
                          "than its noise; more runs a side may tell");
  if (Runs < EnoughRuns)
    Found.Notes.emplace_back(
        "with fewer than 3 runs a side, host times and copies to and from the "
        "host must double to count as slower");
  return Found;
}

} // namespace gpuinstr
