// Collects counters from chosen launches, inside their driver calls.
#ifndef GPUINSTR_RUNTIME_CUDA_COUNTERS_COUNTERSESSION_H
#define GPUINSTR_RUNTIME_CUDA_COUNTERS_COUNTERSESSION_H

#include "counting/TwinLog.h"
#include "cuda/Driver.h"
#include "cuda/cupti/GraphNodes.h"
#include "cuda/cupti/Library.h"
#include "cuda/cupti/TracedFunctions.h"

#include <functional>

namespace gpuinstr::cuda {

/// The longest that a wait lasts, but for that for the counted launch itself.
constexpr unsigned CounterPatienceMs = 5000;

class CounterSession {
public:
  virtual ~CounterSession() = default;

  virtual void enableCallbacks(CUpti_SubscriberHandle Subscriber) = 0;
  virtual void onResource(CUpti_CallbackId Id,
                          const CUpti_ResourceData &Data) = 0;
  /// A driver call begins, as part of Open. Issuing is null unless it uses the
  /// device. True if that work is counted, and so is not to be timed.
  virtual bool enter(CUpti_CallbackId Id, const CUpti_CallbackData &Data,
                     const TracedFunction *Issuing, Call *Open) = 0;
  virtual void leave(CUpti_CallbackId Id, const CUpti_CallbackData &Data) = 0;
  /// Finished work, from the thread that reads CUPTI's records.
  virtual void observe(const std::vector<Work> &Batch) = 0;
  /// A few times a second, from the runtime's own thread.
  virtual void sampleClocks() = 0;
  /// At exit.
  virtual void finish() = 0;
};

struct CounterSurroundings {
  Process &Owner;
  const Cupti &Tracing;
  const Driver &DriverApi;
  GraphNodes &Nodes;
  std::timed_mutex &FlushLock;
};

/// It lives as long as the process. Null, after a warning, if there can be
/// none.
CounterSession *startCounters(const CounterSurroundings &Given);

/// Gets the reason, now or at a launch, if the hardware gives no counters.
using OnDenial = std::function<void(const std::string &)>;
// The two sources that it chooses from.
CounterSession *startHardwareCounters(const CounterSurroundings &Given,
                                      OnDenial Denied);
CounterSession *startTwins(const CounterSurroundings &Given);

} // namespace gpuinstr::cuda

#endif
