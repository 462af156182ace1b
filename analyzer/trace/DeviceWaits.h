// Finds the device work that each of a process's calls and kernels waited for.
#ifndef GPUINSTR_ANALYZER_TRACE_DEVICEWAITS_H
#define GPUINSTR_ANALYZER_TRACE_DEVICEWAITS_H

#include "trace/Steps.h"

namespace gpuinstr {

struct IssuedWork {
  struct EventWait {
    StepId Waiter;
    /// The call that produced the event.
    StepId Producer;
  };

  /// In order of start.
  std::vector<StepId> Work;
  std::vector<EventWait> EventWaits;
};

/// The process's steps are those from First on.
void addDeviceWaits(IssuedWork Issued, StepId First, Steps &Into);

} // namespace gpuinstr

#endif
