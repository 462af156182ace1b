// The runtime's own OpenCL objects, which release themselves.
#ifndef GPUINSTR_RUNTIME_OPENCL_TWINS_OWNED_H
#define GPUINSTR_RUNTIME_OPENCL_TWINS_OWNED_H

#include "core/Process.h"
#include "opencl/Library.h"

#include <memory>

namespace gpuinstr::opencl {

struct Releaser {
  template <typename Handle> void operator()(Handle Object) const {
    const OwnCalls Unfollowed;
    const Library &Api = *Library::get();
    if constexpr (std::is_same_v<Handle, cl_program>)
      Api.ReleaseProgram(Object);
    else if constexpr (std::is_same_v<Handle, cl_kernel>)
      Api.ReleaseKernel(Object);
    else if constexpr (std::is_same_v<Handle, cl_mem>)
      Api.ReleaseMemObject(Object);
    else if constexpr (std::is_same_v<Handle, cl_event>)
      Api.ReleaseEvent(Object);
    else
      Api.ReleaseCommandQueue(Object);
  }
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser>;

/// CL_COMPLETE, an error, or above those while the command is unfinished.
inline cl_int statusOf(const Library &Api, cl_event Event) {
  return query<cl_int>(Api.GetEventInfo, Event,
                       CL_EVENT_COMMAND_EXECUTION_STATUS)
      .value_or(CL_INVALID_EVENT);
}

/// A real wait could last for ever, behind a kernel that waits for the host.
inline cl_int pollFor(const Library &Api, cl_event Event, unsigned LongestMs) {
  for (unsigned Ms = 0; Ms < LongestMs && statusOf(Api, Event) > CL_COMPLETE;
       ++Ms)
    os::sleepMs(1);
  return statusOf(Api, Event);
}

} // namespace gpuinstr::opencl

#endif
