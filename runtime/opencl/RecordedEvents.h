// Tells the events of recorded calls from later events that have the same
// handle. A wait for such a later event must not be put down to the recorded
// call.
#ifndef GPUINSTR_RUNTIME_OPENCL_RECORDEDEVENTS_H
#define GPUINSTR_RUNTIME_OPENCL_RECORDEDEVENTS_H

#include "opencl/Library.h"

#include <mutex>
#include <unordered_map>

namespace gpuinstr::opencl {

class RecordedEvents {
public:
  /// A recorded call has given this event to the program.
  void add(const Library &Api, cl_event Event) {
    const Identity New{typeOf(Api, Event), 0};
    const std::lock_guard Guard(Lock);
    ByHandle[Event] = New;
  }

  /// Call this before releasing our reference, which has kept the handle from
  /// being reused so far.
  void setQueuedNs(cl_event Event, uint64_t QueuedNs) {
    const std::lock_guard Guard(Lock);
    if (const auto Known = ByHandle.find(Event); Known != ByHandle.end())
      Known->second.QueuedNs = QueuedNs;
  }

  bool contains(const Library &Api, cl_event Event) {
    std::unique_lock Guard(Lock);
    const auto Known = ByHandle.find(Event);
    if (Known == ByHandle.end())
      return false;
    const auto [Type, QueuedNs] = Known->second;
    Guard.unlock();
    return Type == typeOf(Api, Event) &&
           (!QueuedNs ||
            query<cl_ulong>(Api.GetEventProfilingInfo, Event,
                            CL_PROFILING_COMMAND_QUEUED) == QueuedNs);
  }

private:
  struct Identity {
    std::optional<cl_command_type> Type;
    /// By the device's clock; 0 if the command has not been timed.
    uint64_t QueuedNs;
  };

  static std::optional<cl_command_type> typeOf(const Library &Api,
                                               cl_event Event) {
    return query<cl_command_type>(Api.GetEventInfo, Event,
                                  CL_EVENT_COMMAND_TYPE);
  }

  std::mutex Lock;
  /// Drivers reuse handles, so this grows only with the events alive at once.
  std::unordered_map<cl_event, Identity> ByHandle;
};

} // namespace gpuinstr::opencl

#endif
