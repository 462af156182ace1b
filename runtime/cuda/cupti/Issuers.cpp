#include "cuda/cupti/Issuers.h"

#include <cstdlib>
#include <thread>
#include <utility>

namespace gpuinstr::cuda {
namespace {

constexpr size_t RingSize = 1 << 17;
constexpr size_t MostOvertaken = 1 << 17;

Issuer markMatched(Issuer &Source) {
  const Issuer Before = Source;
  Source.Matched = true;
  return Before;
}

} // namespace

class Correlations::SlotGuard {
public:
  SlotGuard(Correlations &Table, uint32_t Correlation)
      : Held(Table.Ring.get()[Correlation % RingSize]) {
    while (Held.Locked.exchange(true, std::memory_order_acquire))
      std::this_thread::yield();
  }
  ~SlotGuard() { Held.Locked.store(false, std::memory_order_release); }
  SlotGuard(const SlotGuard &) = delete;
  SlotGuard &operator=(const SlotGuard &) = delete;
  Slot *operator->() const { return &Held; }

private:
  Slot &Held;
};

void Correlations::Free::operator()(Slot *Memory) const { std::free(Memory); }

// calloc, so that a short run touches only the pages that it uses.
Correlations::Correlations()
    : Ring(static_cast<Slot *>(std::calloc(RingSize, sizeof(Slot)))) {
  if (!Ring)
    throw std::bad_alloc();
}

void Correlations::remember(uint32_t Correlation, const Issuer &Source) {
  const SlotGuard Entry(*this, Correlation);
  if (Entry->Correlation != 0 && Entry->Correlation != Correlation &&
      !Entry->Source.Matched) {
    const std::lock_guard Guard(Lock);
    Overtaken[Entry->Correlation] = Entry->Source;
    OvertakenOrder.push_back(Entry->Correlation);
    if (OvertakenOrder.size() > MostOvertaken) {
      Overtaken.erase(OvertakenOrder.front());
      OvertakenOrder.pop_front();
    }
  }
  Entry->Correlation = Correlation;
  Entry->Source = Source;
}

void Correlations::forget(uint32_t Correlation) {
  const SlotGuard Entry(*this, Correlation);
  if (Entry->Correlation == Correlation)
    Entry->Correlation = 0;
}

std::optional<Issuer> Correlations::match(uint32_t Correlation) {
  if (Correlation == 0)
    return std::nullopt;
  const SlotGuard Entry(*this, Correlation);
  if (Entry->Correlation == Correlation)
    return markMatched(Entry->Source);
  const std::lock_guard Guard(Lock);
  const auto Known = Overtaken.find(Correlation);
  if (Known == Overtaken.end())
    return std::nullopt;
  return markMatched(Known->second);
}

} // namespace gpuinstr::cuda
