#include "cuda/cupti/Issuers.h"

namespace gpuinstr::cuda {
namespace {

constexpr size_t RingSize = 1 << 17;
/// A graph's launch has many records, so a matched entry is kept for a while.
constexpr size_t MostMatchedOvertaken = 1 << 16;
/// Each thread's buffer can hold back tens of thousands of records.
constexpr size_t MostOvertaken = 1 << 20;

} // namespace

Correlations::Correlations()
    : Ring(static_cast<Entry *>(os::mapZeros(RingSize * sizeof(Entry)))) {
  if (!Ring)
    throw std::bad_alloc();
}

void Correlations::catchUp() {
  Posted.drain([this](const Entry &New) { store(New); });
}

void Correlations::store(const CorrelationEntry &New) {
  Entry &Place = Ring[New.Correlation % RingSize];
  if (!New.AwaitsRecord) {
    Place.AwaitsRecord &= Place.Correlation != New.Correlation;
    return;
  }
  if (Place.AwaitsRecord && Place.Correlation != New.Correlation) {
    Overtaken[Place.Correlation] = Place;
    OvertakenOrder.push_back(Place.Correlation);
    dropOldOvertaken();
  }
  Place = New;
}

void Correlations::dropOldOvertaken() {
  while (OvertakenOrder.size() > MostMatchedOvertaken &&
         (OvertakenOrder.size() > MostOvertaken ||
          !Overtaken[OvertakenOrder.front()].AwaitsRecord)) {
    Overtaken.erase(OvertakenOrder.front());
    OvertakenOrder.pop_front();
  }
}

std::optional<Issuer> Correlations::match(uint32_t Correlation) {
  Entry *Found = &Ring[Correlation % RingSize];
  if (Found->Correlation != Correlation) {
    const auto Known = Overtaken.find(Correlation);
    Found = Known == Overtaken.end() ? nullptr : &Known->second;
  }
  if (!Found || !Correlation)
    return std::nullopt;
  const Issuer Before = Found->Source;
  Found->Source.Matched = true;
  Found->AwaitsRecord = false;
  return Before;
}

} // namespace gpuinstr::cuda
