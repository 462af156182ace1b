// For the program's own events: the stream and ticket that each stands for.
//
// It takes no lock. A newer event may take an older one's place, and a thread
// that finds a place busy goes without; then less is known to have finished.
#ifndef GPUINSTR_RUNTIME_CORE_EVENTMARKS_H
#define GPUINSTR_RUNTIME_CORE_EVENTMARKS_H

#include "contract/RecordingLayout.h"
#include "core/Hash.h"

#include <atomic>

namespace gpuinstr {

struct EventMark {
  uint64_t Ticket = 0;
  format::StreamRecord *On = nullptr;
};

class EventMarks {
public:
  void set(uint64_t Event, EventMark Mark) {
    withPlaceOf(Event, [&](Place &Own) {
      Own.Event = Event;
      Own.Mark = Mark;
    });
  }

  EventMark get(uint64_t Event) {
    EventMark Found;
    withPlaceOf(Event, [&](const Place &Own) {
      if (Own.Event == Event)
        Found = Own.Mark;
    });
    return Found;
  }

private:
  static constexpr unsigned Bits = 10;

  struct Place {
    std::atomic<bool> IsBusy{false};
    uint64_t Event = 0;
    EventMark Mark;
  };

  template <typename Action> void withPlaceOf(uint64_t Event, Action Use) {
    Place &Own = Places[slotOf<Bits>(Event)];
    if (Own.IsBusy.exchange(true, std::memory_order_acquire))
      return;
    Use(Own);
    Own.IsBusy.store(false, std::memory_order_release);
  }

  std::array<Place, 1 << Bits> Places;
};

} // namespace gpuinstr

#endif
