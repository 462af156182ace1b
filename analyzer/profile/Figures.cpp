#include "profile/Figures.h"

#include "symbols/ErrorNames.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {

std::optional<double> linkBandwidth(const Subject &Of, const Totals &Sum) {
  if (!Of.crossesLink() || !Of.OnDevice)
    return std::nullopt;
  const DeviceLimits &Limits = Of.OnDevice->Limits;
  const auto Peak = static_cast<double>(Limits.LinkBytesPerSecond);
  // A copy that is faster than the link has gone another way, such as NVLink.
  if (Peak == 0 || Limits.SharesHostMemory ||
      Sum.bandwidth().value_or(0) * 1e9 > Peak)
    return std::nullopt;
  return Peak;
}

std::optional<double> linkShare(const Subject &Of, const Totals &Sum) {
  const std::optional<double> Peak = linkBandwidth(Of, Sum);
  if (!Peak || !Sum.bandwidth())
    return std::nullopt;
  return *Sum.bandwidth() * 1e9 / *Peak;
}

namespace {

/// Owner is a pointer or an optional.
template <typename Holder, typename Class, typename Value>
std::optional<Value> fieldOf(const Holder &Owner, Value Class::*Member) {
  return Owner ? std::optional(*Owner.*Member) : std::nullopt;
}

Count meanOf(Count Total, uint64_t Calls) {
  return Total && Calls ? Count(*Total / Calls) : Count();
}

Count hostMean(const Totals &Sum) {
  // The host time of a captured call is that of the capture, while Calls counts
  // the replays.
  return Sum.Captured ? Count()
                      : meanOf(Sum.HostNs, minus(Sum.Calls, Sum.Profiled));
}

/// Estimates the device time with this rank among all, from 0. It assumes that
/// the times in a bucket of the histogram are spread evenly.
double deviceTimeOfRank(const Totals &Sum, uint64_t Rank, uint64_t All) {
  const auto Min = static_cast<double>(Sum.DeviceMinNs.value_or(0));
  const auto Max = static_cast<double>(Sum.DeviceMaxNs.value_or(0));
  if (Rank == 0 || Rank == All - 1)
    return Rank == 0 ? Min : Max;
  for (const auto &[Bucket, Times] : Sum.DeviceHistogram) {
    const auto Edge = static_cast<double>(uint64_t{1} << Bucket);
    const double Low = std::max(Edge, Min);
    if (Rank < Times)
      return Low + (std::min(2 * Edge, Max) - Low) *
                       (static_cast<double>(Rank) + 0.5) /
                       static_cast<double>(Times);
    Rank -= Times;
  }
  return Max;
}

/// The number of times in the histogram, or 0 if it cannot be used.
uint64_t histogramCount(const Totals &Sum) {
  uint64_t All = 0;
  for (const auto &[Bucket, Times] : Sum.DeviceHistogram)
    All += Times;
  return Sum.DeviceNs && Sum.DeviceMinNs && Sum.DeviceMaxNs ? All : 0;
}

/// The rank, from 0, of the time that 95% of All stay within.
uint64_t rankOfP95(uint64_t All) { return All - 1 - All / 20; }

/// Rounding must not take a percentile beyond the exact extremes.
uint64_t within(uint64_t Ns, Count Min, Count Max) {
  return std::min(std::max(Ns, Min.value_or(0)), Max.value_or(UINT64_MAX));
}

uint64_t medianOf(const Durations &Each) {
  return (Each.nsOfRank((Each.count() - 1) / 2) +
          Each.nsOfRank(Each.count() / 2)) /
         2;
}

Count hostMedian(const Totals &Sum) {
  if (!Sum.knowsEachHostTime())
    return std::nullopt;
  return within(medianOf(Sum.HostTimes), Sum.HostMinNs, Sum.HostMaxNs);
}

Count hostP95(const Totals &Sum) {
  if (!Sum.knowsEachHostTime())
    return std::nullopt;
  return within(Sum.HostTimes.nsOfRank(rankOfP95(Sum.Calls)), Sum.HostMinNs,
                Sum.HostMaxNs);
}

Count deviceP95(const Totals &Sum) {
  if (Sum.knowsEachDeviceTime())
    return within(Sum.DeviceTimes.nsOfRank(rankOfP95(Sum.Timed)),
                  Sum.DeviceMinNs, Sum.DeviceMaxNs);
  const uint64_t All = histogramCount(Sum);
  return All ? wholeNumber(deviceTimeOfRank(Sum, rankOfP95(All), All))
             : Count();
}

Count deviceMedian(const Totals &Sum) {
  if (Sum.knowsEachDeviceTime())
    return within(medianOf(Sum.DeviceTimes), Sum.DeviceMinNs, Sum.DeviceMaxNs);
  const uint64_t All = histogramCount(Sum);
  if (!All)
    return std::nullopt;
  const uint64_t Median =
      wholeNumber((deviceTimeOfRank(Sum, (All - 1) / 2, All) +
                   deviceTimeOfRank(Sum, All / 2, All)) /
                  2);
  if (Sum.DeviceIsEstimate)
    return Median;
  // Half of the times are at least the median, and half are at most the median.
  // The mean therefore bounds it on both sides.
  const uint64_t TwoMeans = wholeNumber(2 * static_cast<double>(*Sum.DeviceNs) /
                                        static_cast<double>(All));
  return std::max(std::min(Median, minus(TwoMeans, *Sum.DeviceMinNs)),
                  minus(TwoMeans, *Sum.DeviceMaxNs));
}

std::optional<int64_t> onlyPeer(const Totals &Sum) {
  std::set<int64_t> Peers;
  for (const auto *Side : {&Sum.Sent, &Sum.Received})
    for (const auto &[Peer, Part] : *Side)
      Peers.insert(Peer);
  if (Peers.size() != 1 || *Peers.begin() < 0)
    return std::nullopt;
  return *Peers.begin();
}

const char *bufferName(const Totals &Sum) {
  if (Sum.HasDeviceBuffer)
    return Sum.HasHostBuffer ? "both" : "device";
  return Sum.HasHostBuffer ? "host" : "";
}

using namespace option;

// clang-format off
#define VALUE(Expression) [](const FigureSource &From) { \
  [[maybe_unused]] const auto &[Of, Sum, Place, Launch] = From; \
  return figureValue(Expression); }
#define STORED(Member, Type, How, Name, In, Options, Title, Meaning) \
  {Name, Unit::In, Adding::How, Topic::Measured, Options, Title, Meaning, VALUE(Sum.Member)},
#define DERIVED(Id, Value, Name, In, Options, Title, Meaning) \
  {Name, Unit::In, Adding::Derived, Topic::Measured, Options, Title, Meaning, VALUE(Value)},
#define DESCRIBES(About, Value, Name, In, Meaning) \
  {Name, Unit::In, Adding::Common, Topic::About, None, "", Meaning, VALUE(Value)},
// clang-format on
constexpr Figure Table[] = {
#include "profile/Figures.def"
};

const Subject NoSubject;
const Totals NoTotals;
const Location NoPlace;
const Shape NoShape;

const Location &placeOf(const Subject &Of) {
  return Of.Scope ? *Of.Scope : Of.From ? Of.From->Where : NoPlace;
}

} // namespace

FigureSource::FigureSource(const Row &Whole)
    : Of(Whole.Of), Sum(Whole.Sum), Place(placeOf(Of)),
      Launch(Sum.Launches.size() == 1 ? Sum.Launches.begin()->first : NoShape) {
}
FigureSource::FigureSource(const Subject &Of)
    : Of(Of), Sum(NoTotals), Place(placeOf(Of)), Launch(NoShape) {}
FigureSource::FigureSource(const Location &Place)
    : Of(NoSubject), Sum(NoTotals), Place(Place), Launch(NoShape) {}
FigureSource::FigureSource(const Shape &Launch)
    : Of(NoSubject), Sum(NoTotals), Place(NoPlace), Launch(Launch) {}

bool Figure::isEstimate(const Totals &Sum) const {
  return (has(HistogramEstimate) && !Sum.knowsEachDeviceTime()) ||
         (has(DeviceEstimate) && Sum.DeviceIsEstimate) ||
         (has(CallsEstimate) && Sum.CallsAreEstimate) ||
         (has(HostEstimate) && Sum.HostIsEstimate);
}

std::optional<double> Figure::numberOf(const Row &Whole) const {
  return std::visit(
      [](const auto &Value) -> std::optional<double> {
        if constexpr (std::is_arithmetic_v<std::decay_t<decltype(Value)>>)
          return static_cast<double>(Value);
        return std::nullopt;
      },
      ValueOf(Whole));
}

llvm::ArrayRef<Figure> rowFigures() { return Table; }

const Figure &figure(FigureId Id) {
  static const std::vector<const Figure *> ById = [] {
    std::vector<const Figure *> Measured;
    for (const Figure &Entry : Table)
      if (Entry.About == Topic::Measured)
        Measured.push_back(&Entry);
    return Measured;
  }();
  return *ById[static_cast<size_t>(Id)];
}

} // namespace gpuinstr
