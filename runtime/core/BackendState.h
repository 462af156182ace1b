// What each back end keeps for a call and for a thread. The core stores these
// structs and never looks inside, so it needs only the names of the types.
#ifndef GPUINSTR_RUNTIME_CORE_BACKENDSTATE_H
#define GPUINSTR_RUNTIME_CORE_BACKENDSTATE_H

#include "core/HashCache.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the vendors' handle types
struct _cl_event;
struct CUfunc_st;
// NOLINTEND(bugprone-reserved-identifier)

namespace gpuinstr {

template <typename Item> class Mailbox;

namespace cuda {
struct CorrelationEntry;
struct Sample;
struct TracedFunction;

struct CallState {
  /// CUPTI's id of the latest driver call that issued this call's work.
  uint32_t Correlation = 0;
  /// The driver's handle of the kernel that the call launched.
  CUfunc_st *Kernel = nullptr;
  /// Set for a call that has no probe, and was seen by CUPTI's callback.
  const TracedFunction *Unprobed = nullptr;
  /// In light mode, the pair of events that times this call.
  Sample *Timing = nullptr;
};
} // namespace cuda

namespace opencl {
struct Command;
struct Library;
struct Queue;
struct QueueCreation;

/// The places where a call can be seen, in the order in which it passes them.
enum class Station : uint8_t { None, Probe, Layer, Driver };

struct CallState {
  /// The last station that the call has passed.
  Station Passed = Station::None;
  bool IsTakenByTwin = false;
  /// Null if the call goes to a mock.
  const Library *Api = nullptr;
  Queue *Target = nullptr;
  /// The driver stores the event here if the program asked for none. Otherwise
  /// this may hold an entry of the wait list that the new event overwrites.
  _cl_event *Event = nullptr;
  /// Owned by the call, if it creates a queue.
  QueueCreation *Creation = nullptr;
};
} // namespace opencl

namespace messages {
class MessageLog;
} // namespace messages

namespace openacc {
class OpenRegions;
} // namespace openacc

namespace python {
class SeenStacks;
} // namespace python

/// Each is made on first use, and lasts as long as the thread's slot.
struct ThreadBackendState {
  Mailbox<cuda::CorrelationEntry> *Correlations = nullptr;
  /// The ids of the names of kernels that were launched without a probe.
  HashCache<uint32_t> KernelNames;
  Mailbox<opencl::Command> *Commands = nullptr;
  messages::MessageLog *Messages = nullptr;
  openacc::OpenRegions *DataRegions = nullptr;
  python::SeenStacks *PythonStacks = nullptr;
};

} // namespace gpuinstr

#endif
