#include "cuda/cupti/Switches.h"

#include "core/Sanitizers.h"

#include <algorithm>

namespace gpuinstr::cuda {

void Switches::connect(CUpti_SubscriberHandle Given,
                       std::vector<Callback> Switched) {
  const std::lock_guard Guard(Lock);
  Subscriber = Given;
  Callbacks = std::move(Switched);
  apply();
}

void Switches::disconnect() {
  const std::lock_guard Guard(Lock);
  switchRecords(false);
  Subscriber = nullptr;
}

void Switches::setWindow(bool IsOpen) {
  const std::lock_guard Guard(Lock);
  WindowIsOpen = IsOpen;
  apply();
}

void Switches::setBurst(bool IsOn) {
  const std::lock_guard Guard(Lock);
  BurstIsOn = IsOn;
  apply();
}

void Switches::followHold() {
  const std::lock_guard Guard(Lock);
  apply();
}

// If records were switched on before there was a context, switching them off
// removes CUPTI's hooks from the driver. A thread that is in a launch at that
// moment never gets a kernel record again. So that is done before any launch.
void Switches::renewRecords() {
  const std::lock_guard Guard(Lock);
  // A callback holds one of the driver's locks for reading. ThreadSanitizer
  // does not tell that from writing, and would report a possible deadlock.
  if (!HasRenewed && HasRecords && !sanitizers::arePresent()) {
    const OwnCalls Unfollowed;
    switchRecords(false);
    switchRecords(true);
  }
  HasRenewed = true;
}

void Switches::holdRecords() {
  const std::lock_guard Guard(Lock);
  ++RecordHolds;
  applyAndCharge();
}

void Switches::releaseRecords() {
  const std::lock_guard Guard(Lock);
  --RecordHolds;
  applyAndCharge();
}

void Switches::applyAndCharge() {
  const uint64_t BeforeNs = os::monotonicNs();
  apply();
  Owner.bursts().charge(os::monotonicNs() - BeforeNs);
}

// A record whose call no callback has seen would have no line, so the callbacks
// are the first to come and the last to go.
void Switches::apply() {
  if (!Subscriber)
    return;
  const OwnCalls Unfollowed;
  const bool FollowsCalls =
      WindowIsOpen || RecordHolds || Owner.window().isHeld();
  if (FollowsCalls)
    switchCallbacks(true);
  switchRecords((WindowIsOpen && BurstIsOn) || RecordHolds);
  if (!FollowsCalls && OpenCalls <= 0)
    switchCallbacks(false);
}

void Switches::switchCallbacks(bool On) {
  if (std::exchange(HasCallbacks, On) != On)
    for (const auto &[Domain, Id] : Callbacks)
      Api.EnableCallback(On, Subscriber, Domain, Id);
}

void Switches::switchRecords(bool On) {
  if (std::exchange(HasRecords, On) == On)
    return;
  // If a launch ends while copies are recorded and kernels no longer are, CUPTI
  // never records a kernel of that thread again. So kernels come first, and go
  // last.
  static_assert(WorkKinds.front() == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  auto Kinds = WorkKinds;
  if (!On)
    std::reverse(Kinds.begin(), Kinds.end());
  for (const CUpti_ActivityKind Kind : Kinds)
    if (const CUptiResult Result =
            On ? Api.ActivityEnable(Kind) : Api.ActivityDisable(Kind);
        Result && On)
      Owner.names().warnOnce(
          "some CUDA work has no device time: CUPTI did not start (" +
          Api.describe(Result) + ")");
}

} // namespace gpuinstr::cuda
