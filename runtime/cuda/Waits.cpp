#include "cuda/Waits.h"

namespace gpuinstr::cuda {
namespace {

bool isAboutEvent(const gpuinstr_probe &Probe) {
  return Probe.object && !(Probe.flags & GPUINSTR_HAS_STREAM);
}

} // namespace

template <typename Action> void Waits::withPlaceOf(uint64_t Event, Action Use) {
  Recorded &Place = Events[mixHash(0, Event) % Events.size()];
  if (Place.IsBusy.exchange(true, std::memory_order_acquire))
    return;
  Use(Place);
  Place.IsBusy.store(false, std::memory_order_release);
}

void Waits::begin(Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  if (isAboutEvent(Probe)) {
    withPlaceOf(Probe.object, [&](Recorded &Place) {
      if (Place.Event != Probe.object)
        return;
      Open.Ticket = Place.Ticket;
      Open.BackendState = Place.On;
      // It is being destroyed, or recorded for a whole context.
      if (!(Probe.flags & WaitFlags))
        Place.Event = 0;
    });
  } else if (Probe.kind != GPUINSTR_KIND_COPY ||
             (Probe.direction == GPUINSTR_DIRECTION_DTOH &&
              !isWithoutWork(Probe))) {
    // Other copies may return before they, or the work ahead, have run.
    Open.Ticket = Tickets::draw();
    Open.BackendState = Open.Stream;
  }
}

void Waits::end(const Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  auto *On = static_cast<format::StreamRecord *>(Open.BackendState);
  if ((Probe.flags & GPUINSTR_RECORDS_EVENT) && !isAboutEvent(Probe))
    withPlaceOf(Probe.object, [&](Recorded &Place) {
      Place.Event = Probe.object;
      Place.Ticket = Open.Ticket;
      Place.On = On;
    });
  if (!(Probe.flags & WaitFlags))
    return;
  if (isAboutEvent(Probe) || (Probe.flags & GPUINSTR_HAS_STREAM))
    Issued.leave(Open.Ticket, On);
  else
    Issued.leave(Open.Ticket, Devices.context(Api.currentContext()));
}

} // namespace gpuinstr::cuda
