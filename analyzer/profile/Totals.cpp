#include "profile/Totals.h"

#include "profile/Figures.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <numeric>

namespace gpuinstr {
namespace {

template <Adding How, typename Value> void combine(Value &Into, Value More) {
  if constexpr (How == Adding::Sum)
    Into = llvm::SaturatingAdd(Into, More);
  else if constexpr (How == Adding::Min)
    Into = std::min(Into, More);
  else if constexpr (How == Adding::Max || How == Adding::Any)
    Into = std::max(Into, More);
  else
    Into = More;
}

/// Combines values that may be unknown. If only one is known, it is the result.
template <Adding How, typename Value>
void combine(std::optional<Value> &Into, std::optional<Value> More) {
  if (Into && More)
    combine<How>(*Into, *More);
  else if (More)
    Into = More;
}

} // namespace

uint64_t wholeNumber(double Value) {
  return Value > 0 ? static_cast<uint64_t>(std::min(Value + 0.5, 1e18)) : 0;
}

void Uncertainty::add(const Uncertainty &More) {
  for (auto [Own, Added] : llvm::zip(GroupNs, More.GroupNs))
    Own += Added;
  OtherNs += More.OtherNs;
  IsUnknown |= More.IsUnknown;
}

Count Uncertainty::ns() const {
  const double Squares =
      std::inner_product(GroupNs.begin(), GroupNs.end(), GroupNs.begin(), 0.0);
  return IsUnknown ? Count() : wholeNumber(std::sqrt(Squares) + OtherNs);
}

void Totals::add(const Totals &More) {
#define STORED(Member, Type, How, ...)                                         \
  combine<Adding::How>(Member, More.Member);
#define DERIVED(...)
#define DESCRIBES(...)
#include "profile/Figures.def"
  Inferred += More.Inferred;
  IsSampled |= More.IsSampled;
  Doubt.add(More.Doubt);
  TimedBytes += More.TimedBytes;
  TimedBytesNs += More.TimedBytesNs;
  PageableNs += More.PageableNs;
  StagedNs += More.StagedNs;
  for (const auto &[Kind, Ns] : More.DeviceNsByKind)
    DeviceNsByKind[Kind] += Ns;
  for (const auto &[Bucket, Times] : More.DeviceHistogram)
    DeviceHistogram[Bucket] += Times;
  DeviceTimes.add(More.DeviceTimes);
  HostTimes.add(More.HostTimes);
  for (const auto &[Launch, Part] : More.Launches) {
    LaunchTotals &Own = Launches[Launch];
    Own.Count += Part.Count;
    Own.DeviceNs += Part.DeviceNs;
  }
  llvm::append_range(Counted, More.Counted);
  for (const auto &[Peer, Part] : More.Sent)
    Sent[Peer].add(Part);
  for (const auto &[Peer, Part] : More.Received)
    Received[Peer].add(Part);
  HasHostBuffer |= More.HasHostBuffer;
  HasDeviceBuffer |= More.HasDeviceBuffer;
}

void Cost::add(const Cost &More) {
  combine<Adding::Sum>(Calls, More.Calls);
  combine<Adding::Sum>(DeviceNs, More.DeviceNs);
  combine<Adding::Sum>(HostNs, More.HostNs);
  DeviceIsEstimate |= More.DeviceIsEstimate;
  HostIsEstimate |= More.HostIsEstimate;
}

void Totals::clearOwnCalls() {
  HostTimes = {};
#define STORED(Member, ...)                                                    \
  if (figure(FigureId::Member).has(option::OfOwnCalls))                        \
    Member = {};
#define DERIVED(...)
#define DESCRIBES(...)
#include "profile/Figures.def"
}

std::optional<double> Totals::bandwidth() const {
  if (!TimedBytes || !TimedBytesNs)
    return std::nullopt;
  return static_cast<double>(TimedBytes) / static_cast<double>(TimedBytesNs);
}

double Totals::scaleForProfiled() const {
  return 1 + static_cast<double>(Profiled) / std::max<double>(Timed, 1);
}

CounterSet Totals::mainCounters() const {
  return Counted.empty() ? CounterSet() : std::move(joinAlike(Counted).front());
}

double Totals::counterTotal(std::string_view Name) const {
  std::map<Shape::Size, double> Means;
  for (const CounterSet &Set : joinAlike(Counted))
    Means.try_emplace(Set.Launch.size(), Set.mean(Name).value_or(0));
  double Total = 0;
  for (const auto &[Launch, Part] : Launches)
    Total += Means[Launch.size()] * static_cast<double>(Part.Count);
  return Total;
}

Counters Totals::allCounters() const {
  Counters All;
  for (const auto &Set : Counted)
    All.add(*Set);
  return All;
}

bool Totals::hasEnoughDeviceTimes(uint64_t Lost) const {
  return Untimed + Lost <= deviceCalls() / 100;
}

const std::pair<const Shape, LaunchTotals> *Totals::mainShape() const {
  const auto Rank = [](const auto &Entry) {
    const bool IsKnown = Entry.first.Block || Entry.first.GlobalSize;
    return std::tuple(IsKnown, Entry.second.DeviceNs, Entry.second.Count);
  };
  const auto Found =
      llvm::max_element(Launches, [&](const auto &A, const auto &B) {
        return Rank(A) < Rank(B);
      });
  return Found == Launches.end() ? nullptr : &*Found;
}

} // namespace gpuinstr
