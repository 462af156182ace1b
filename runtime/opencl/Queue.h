// A command queue, and a command on it whose times have not been read yet.
#ifndef GPUINSTR_RUNTIME_OPENCL_QUEUE_H
#define GPUINSTR_RUNTIME_OPENCL_QUEUE_H

#include "core/Process.h"
#include "opencl/ClockOffset.h"
#include "opencl/Library.h"

namespace gpuinstr::opencl {

struct Device {
  cl_device_id Handle = nullptr;
  format::DeviceRecord *Record = nullptr;
  /// From the device's clock to ours, as far as commands have shown it.
  uint64_t ClockOffsetNs = 0;
  LateStamps Stamps = {};
};

/// How the profiling flag was added, and so how queries must be corrected.
enum class AddedFlag : uint8_t {
  None,
  /// To the bit field of clCreateCommandQueue.
  ToBits,
  /// To the CL_QUEUE_PROPERTIES entry of the program's list.
  ToEntry,
  /// As an entry appended to the program's list.
  AsEntry,
  /// In a list that stands for the program's null pointer.
  AsList,
};

struct Queue;

struct Command {
  /// We own one reference.
  cl_event Event;
  Queue *On;
  Device *Target;
  SamplePlan *Plan;
  uint64_t CallStartNs;
  uint64_t CallEndNs;
  /// All but the times.
  Work Description;
  /// The program has the event too, and may wait for it.
  bool IsShared = false;
  /// The driver will call us when it has finished.
  bool IsWatched = false;
};

/// Never freed: a handle that comes again gets the same object, described anew.
struct Queue {
  // Written only while the program has no use of the handle.
  std::atomic<format::StreamRecord *> Stream{nullptr};
  std::atomic<Device *> Target{nullptr};
  std::atomic<bool> Profiles{false};
  std::atomic<bool> IsInOrder{false};
  std::atomic<cl_context> Context{nullptr};
  std::atomic<AddedFlag> Added{AddedFlag::None};
  /// The references that probed code holds; 0 when it must be described anew.
  /// We hold none, since that would keep the context alive.
  std::atomic<int> References{0};
  /// Of the commands that have been read, on the device's clock.
  std::atomic<uint64_t> LatestQueuedNs{0};

  /// The collector's. Those before Oldest are done with.
  std::vector<Command> Backlog;
  size_t Oldest = 0;
  /// Since all of them were last looked at.
  size_t FewestWaiting = 0;
  bool IsBusy = false;
  bool IsUnsorted = false;
};

} // namespace gpuinstr::opencl

#endif
