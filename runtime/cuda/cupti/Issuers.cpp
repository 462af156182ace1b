#include "cuda/cupti/Issuers.h"

namespace gpuinstr::cuda {
namespace {

constexpr size_t RingSize = 1 << 17;
constexpr size_t MostOvertaken = 1 << 16;

} // namespace

Correlations::Correlations()
    : Ring(static_cast<Entry *>(os::mapZeros(RingSize * sizeof(Entry)))) {
  if (!Ring)
    throw std::bad_alloc();
}

void Correlations::catchUp() {
  Posted.drain([this](const Entry &New) { store(New); });
}

void Correlations::store(const Entry &New) {
  Entry &Place = Ring[New.Correlation % RingSize];
  if (!New.AwaitsRecord) {
    Place.AwaitsRecord &= Place.Correlation != New.Correlation;
    return;
  }
  if (Place.AwaitsRecord && Place.Correlation != New.Correlation) {
    Overtaken[Place.Correlation] = Place;
    OvertakenOrder.push_back(Place.Correlation);
    if (OvertakenOrder.size() > MostOvertaken) {
      Overtaken.erase(OvertakenOrder.front());
      OvertakenOrder.pop_front();
    }
  }
  Place = New;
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
