// A command queue, and its commands whose times have not been read yet.
#ifndef GPUINSTR_RUNTIME_OPENCL_QUEUE_H
#define GPUINSTR_RUNTIME_OPENCL_QUEUE_H

#include "core/Process.h"
#include "opencl/Library.h"

#include <deque>

namespace gpuinstr::opencl {

struct Device {
  cl_device_id Handle = nullptr;
  format::DeviceRecord *Record = nullptr;
  /// From the device's clock to ours, as far as commands have shown it.
  std::atomic<uint64_t> ClockOffsetNs{0};
};

struct Command {
  /// We own one reference.
  cl_event Event;
  Device *Target;
  uint64_t CallStartNs;
  uint64_t CallEndNs;
  /// All but the times.
  Work Description;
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

/// Never freed: a handle that comes again gets the same object, described anew.
class Queue {
public:
  // Written only while the program has no use of the handle.
  std::atomic<uint32_t> Stream{0};
  std::atomic<Device *> Target{nullptr};
  std::atomic<bool> Profiles{false};
  /// While it is not None we hold a reference, so the handle cannot come again.
  std::atomic<AddedFlag> Added{AddedFlag::None};
  /// The references that probed code holds; 0 when it must be described anew.
  std::atomic<int> References{0};

  /// True when so many have waited, or for so long, that they should be
  /// collected.
  bool add(const Command &Enqueued);
  /// Records finished commands, and never waits. True if none is left.
  bool collect(const Library &Api, Process &Owner, bool Thoroughly);

private:
  std::mutex Lock;
  std::deque<Command> Pending;
  std::atomic<size_t> Unfinished{0};
  size_t AddedSinceCollection = 0;
  uint64_t FirstAddedNs = 0;
};

} // namespace gpuinstr::opencl

#endif
