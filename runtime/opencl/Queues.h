// A process's OpenCL queues and devices, by handle.
#ifndef GPUINSTR_RUNTIME_OPENCL_QUEUES_H
#define GPUINSTR_RUNTIME_OPENCL_QUEUES_H

#include "core/HandleCache.h"
#include "opencl/Queue.h"

namespace gpuinstr::opencl {

class Queues {
public:
  explicit Queues(Process &Owner) : Owner(Owner) {}

  void created(const Library &Api, cl_command_queue Handle, AddedFlag Added);
  /// Also for a queue that code without probes made. Null for a bad handle.
  Queue *get(const Library &Api, cl_command_queue Handle);
  /// Null for a handle that no probe has seen.
  Queue *find(cl_command_queue Handle);
  Device &device(const Library &Api, cl_device_id Handle);

  /// Lets go of the queues that nobody else holds any more.
  void releaseUnused(const Library &Api);

private:
  struct Entry {
    Queue State;
    cl_command_queue Handle;
    Entry *Older;
  };

  Queue *describe(const Library &Api, cl_command_queue Handle, AddedFlag Added);

  Process &Owner;
  std::atomic<uint64_t> Epoch{newEpoch()};
  std::atomic<Entry *> Newest{nullptr};
  std::atomic<bool> Releasing{false};
  std::mutex Lock;
  std::unordered_map<cl_command_queue, Entry> ByHandle;
  std::unordered_map<cl_device_id, Device> Devices;
};

} // namespace gpuinstr::opencl

#endif
