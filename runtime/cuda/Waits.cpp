#include "cuda/Waits.h"

namespace gpuinstr::cuda {
namespace {

bool isAboutEvent(const gpuinstr_probe &Probe) {
  return Probe.object && !(Probe.flags & GPUINSTR_HAS_STREAM);
}

} // namespace

void Waits::begin(Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  if (isAboutEvent(Probe) && (Probe.flags & WaitFlags)) {
    Open.Awaited = Events.get(Probe.object);
  } else if (isAboutEvent(Probe)) {
    // It is being destroyed, or recorded for a whole context.
    Events.set(Probe.object, {});
  } else if (Probe.kind != GPUINSTR_KIND_COPY ||
             (Probe.direction == GPUINSTR_DIRECTION_DTOH &&
              !isWithoutWork(Probe))) {
    // Other copies may return before they, or the work ahead, have run.
    Open.Awaited = {Tickets::draw(), Open.Stream};
  }
}

void Waits::noteRecording(const Call &Open) {
  const uint64_t Event = Open.Probe->object;
  Events.set(Event, Open.Awaited);
  if (!Open.Ignored && !HasIgnored.load(std::memory_order_relaxed))
    return;
  const std::lock_guard Guard(IgnoredLock);
  HasIgnored = true;
  if (Open.Ignored)
    ByIgnoredCalls.insert(Event);
  else
    ByIgnoredCalls.erase(Event);
}

void Waits::end(const Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  const auto [Ticket, On] = Open.Awaited;
  if (Probe.flags & GPUINSTR_RECORDS_EVENT)
    noteRecording(Open);
  if (!(Probe.flags & WaitFlags))
    return;
  if (!isAboutEvent(Probe) && !(Probe.flags & GPUINSTR_HAS_STREAM))
    Issued.leave(Ticket, Devices.context(Api.currentContext(), Open.Device));
  else if (On &&
           (!Devices.contextsShareDevice() ||
            On->Role == static_cast<uint32_t>(format::StreamRole::Created)))
    Issued.leave(Ticket, On);
}

} // namespace gpuinstr::cuda
