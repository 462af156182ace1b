// Turns CUPTI's records, and its callbacks for calls that give work, on and
// off. Each costs every launch time while it is on.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_SWITCHES_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_SWITCHES_H

#include "core/Process.h"
#include "cuda/cupti/Library.h"

namespace gpuinstr::cuda {

class Switches {
public:
  Switches(Process &Owner, const Cupti &Api) : Owner(Owner), Api(Api) {}

  struct Callback {
    CUpti_CallbackDomain Domain;
    CUpti_CallbackId Id;
  };
  /// Until this is called, wishes are only remembered.
  void connect(CUpti_SubscriberHandle Given, std::vector<Callback> Switched);
  /// Turns both off for good.
  void disconnect();

  // Records are made while both of these are on.
  void setWindow(bool IsOpen);
  void setBurst(bool IsOn);
  /// Call once the window is held.
  void followHold();

  /// Call before each call that gives work reaches the driver.
  void prepareForWork() {
    if (!HasRenewed.load(std::memory_order_acquire))
      renewRecords();
  }

  /// Between these two, records are made whatever other threads switch. The
  /// callbacks stay on too.
  void holdRecords();
  void releaseRecords();

  /// A callback must stay on from a call's start to its end.
  std::atomic<int> OpenCalls{0};

private:
  GPUINSTR_SLOW_PATH void renewRecords();
  void apply();
  void applyAndCharge();
  void switchCallbacks(bool On);
  void switchRecords(bool On);

  Process &Owner;
  const Cupti &Api;
  std::mutex Lock;
  CUpti_SubscriberHandle Subscriber = nullptr;
  std::vector<Callback> Callbacks;
  bool WindowIsOpen = false;
  bool BurstIsOn = true;
  unsigned RecordHolds = 0;
  bool HasCallbacks = false;
  bool HasRecords = false;
  std::atomic<bool> HasRenewed{false};
};

} // namespace gpuinstr::cuda

#endif
