#include "core/WorkLog.h"

#include "core/Hash.h"

#include <algorithm>

namespace gpuinstr {
namespace {

constexpr size_t MostShapes = 1 << 16;
constexpr size_t MostDetailedTotals = 1 << 14;
/// A grid that changes on every launch must not grow the totals.
constexpr uint32_t MostShapesPerOperation = 32;

unsigned histogramBucket(uint64_t Ns) {
  const unsigned HighestBit = 63 - __builtin_clzll(Ns | 1);
  return std::min(HighestBit, format::HistogramBuckets - 1);
}

/// The square root of w(w - 1), to within 0.2%. The runtime links no libm.
double spreadOf(uint32_t Weight) {
  const double Middle = Weight - 0.5;
  return Weight > 1 ? Middle - 0.125 / Middle : 0;
}

} // namespace

void WorkLog::add(const std::vector<Work> &Batch) {
  const std::lock_guard Guard(Lock);
  for (const Work &Done : Batch)
    addOne(Done);
  for (auto &[Device, Load] : Devices) {
    Load.Busy.add(Load.Batch);
    Device->BusyNs = Load.Busy.totalNs();
    Device->UncheckedBusyNs = Load.Busy.uncheckedNs();
  }
}

void WorkLog::addCollection(uint64_t StartNs, uint64_t EndNs,
                            const std::optional<Work> &Counted) {
  const std::lock_guard Guard(Lock);
  CollectionNs += EndNs - StartNs;
  if (!Counted)
    return Events.write(format::EventKind::Collection, StartNs, 0,
                        EndNs - StartNs);
  addOne(*Counted);
  const uint32_t Shape = shapeId(*Counted);
  const format::WorkTotalsRecord *Sum = totalsFor(*Counted, Shape);
  Events.write(format::EventKind::Collection, StartNs, Counted->Call.Sequence,
               EndNs - StartNs, Sum ? Sum->Id : 0, Counted->Call.Thread, Shape);
}

uint32_t WorkLog::defineShape(const Work &Launch) {
  const std::lock_guard Guard(Lock);
  return shapeId(Launch);
}

void WorkLog::addOne(const Work &Done) {
  const uint32_t Shape = Done.Shape ? shapeId(Done) : 0;
  format::WorkTotalsRecord *Sum = totalsFor(Done, Shape);
  if (!Sum) {
    File.countLoss(format::Loss::Work);
    return;
  }
  Sum->Bytes += Done.Bytes;
  if (!Done.Timed) {
    Sum->Untimed += Done.Continues ? 0 : 1;
    return;
  }
  const uint64_t Ns = Done.EndNs - Done.StartNs;
  Sum->DeviceNs += Ns;
  Sum->MinDeviceNs = std::min(Sum->MinDeviceNs, Ns);
  Sum->MaxDeviceNs = std::max(Sum->MaxDeviceNs, Ns);
  Sum->QueuedNs += Done.QueuedNs;
  Sum->WeightedNs += Ns * Done.Weight;
  if (!Done.Continues) {
    Sum->Weight += Done.Weight;
    ++Sum->Histogram[histogramBucket(Ns)];
    publish(Sum->Timed, Sum->Timed + 1);
  }
  if (File.mode() == format::Mode::Light)
    addSample(Done, *Sum);
  else if (Done.Device)
    Devices[Done.Device].Batch.push_back({Done.StartNs, Done.EndNs});
  Events.write(format::EventKind::Work, Done.StartNs + Done.ClockOffsetNs,
               Done.Call.Sequence, Ns, Sum->Id, Done.Call.Thread, Shape,
               Done.Bytes, Done.QueuedNs, Done.GraphNode >> 32,
               Done.GraphNode & UINT32_MAX);
}

void WorkLog::addSample(const Work &Done, const format::WorkTotalsRecord &Sum) {
  format::SamplesRecord *&Samples = SamplesByTotals[Sum.Id];
  const uint32_t Issuer = Done.Issuer ? Done.Issuer : Done.Call.Operation;
  if (!Samples)
    Samples = Writer.append(format::SamplesRecord{
        Sum.Id, Issuer, 0, 0, Done.TimerDoubtNs, {}, {}, 0});
  if (!Samples)
    return;
  const size_t Group =
      Done.Issuer ? Done.Group : Sum.Timed % format::SampleGroupCount;
  const double Spread = spreadOf(Done.Weight);
  Samples->GroupNs[Group] +=
      Spread * static_cast<double>(Done.EndNs - Done.StartNs);
  if (Done.Continues || Done.FollowsOtherWork)
    return;
  Samples->GroupCalls[Group] += Spread;
  Samples->Weight += Done.Weight;
  Samples->SquaredWeights += static_cast<double>(Done.Weight) * Done.Weight;
  ++Samples->Calls;
}

uint32_t WorkLog::shapeId(const Work &Done) {
  const format::ShapeRecord &Shape = *Done.Shape;
  const uint64_t Hash = hashBytes(&Shape, sizeof Shape);
  if (const auto Known = Shapes.find(Hash); Known != Shapes.end())
    return Known->second;
  if (!Events.enabled() &&
      TotalsPerOperation[Done.Call.Operation] >= MostShapesPerOperation)
    return 0;
  if (Shapes.size() == MostShapes) {
    Names.note("launches had more than " + std::to_string(MostShapes) +
               " different shapes; the later ones have none recorded");
    return 0;
  }
  const auto *Written = Names.define(Shape);
  return Written ? Shapes[Hash] = Written->Id : 0;
}

format::WorkTotalsRecord *WorkLog::totalsFor(const Work &Done, uint32_t Shape) {
  format::WorkTotalsRecord Key{};
  Key.Operation = Done.Call.Operation;
  Key.Name = Done.Name;
  Key.Direction = Done.Name ? Done.Direction : 0;
  Key.Shape = Shape;
  Key.Stream = Done.Stream;
  Key.Device = Done.Device ? Done.Device->Id : 0;
  Key.Range = Done.Range;
  Key.WorkKind = Done.Kind;
  Key.Flags = Done.Flags;
  Key.Between = Done.Between;
  const auto HashOfKey = [&] {
    return hashBytes(
        &Key, offsetof(format::WorkTotalsRecord, Timed),
        sumHash(Key.Between.FromDevice, Key.Between.ToDevice, Done.Issuer));
  };
  if (const auto Known = Totals.find(HashOfKey()); Known != Totals.end())
    return Known->second;

  uint32_t &OfOperation = TotalsPerOperation[Key.Operation];
  if (OfOperation >= MostShapesPerOperation ||
      Totals.size() >= MostDetailedTotals)
    Key.Shape = 0;
  if (Totals.size() >= MostDetailedTotals)
    Key.Stream = Key.Range = 0;
  if (const auto Known = Totals.find(HashOfKey()); Known != Totals.end())
    return Known->second;
  const uint64_t Hash = HashOfKey();
  Key.Id = static_cast<uint32_t>(Totals.size() + 1);
  Key.MinDeviceNs = UINT64_MAX;
  format::WorkTotalsRecord *Written = Writer.append(Key);
  if (Written) {
    ++OfOperation;
    Totals[Hash] = Written;
  }
  return Written;
}

} // namespace gpuinstr
