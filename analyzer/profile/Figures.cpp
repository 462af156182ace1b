#include "profile/Figures.h"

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

/// Assumes that the times are spread evenly within the middle one's bucket.
Count deviceMedian(const Totals &Sum) {
  double ToSkip = 0;
  for (const auto &[Bucket, Times] : Sum.DeviceHistogram)
    ToSkip += static_cast<double>(Times) / 2;
  for (const auto &[Bucket, Times] : Sum.DeviceHistogram) {
    if (ToSkip > static_cast<double>(Times)) {
      ToSkip -= static_cast<double>(Times);
      continue;
    }
    const bool IsFirst = Bucket == Sum.DeviceHistogram.begin()->first;
    const bool IsLast = Bucket == Sum.DeviceHistogram.rbegin()->first;
    const uint64_t Edge = uint64_t{1} << Bucket;
    const uint64_t Low = IsFirst ? Sum.DeviceMinNs.value_or(Edge) : Edge;
    const uint64_t High = IsLast ? Sum.DeviceMaxNs.value_or(Edge) : 2 * Edge;
    return Low + wholeNumber(static_cast<double>(minus(High, Low)) * ToSkip /
                             static_cast<double>(Times));
  }
  return std::nullopt;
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
  return Of.From ? Of.From->Where : NoPlace;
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
  return has(AlwaysEstimate) || (has(DeviceEstimate) && Sum.DeviceIsEstimate) ||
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
