// A process's OpenCL queues and devices, by handle.
#ifndef GPUINSTR_RUNTIME_OPENCL_QUEUES_H
#define GPUINSTR_RUNTIME_OPENCL_QUEUES_H

#include "core/HandleCache.h"
#include "opencl/Mocks.h"
#include "opencl/Queue.h"

namespace gpuinstr::opencl {

class Queues {
public:
  Queues(Process &Owner, Mocks &Fakes) : Owner(Owner), Fakes(Fakes) {}

  /// For a new queue. Null for a bad handle.
  GPUINSTR_SLOW_PATH Queue *describe(const Library &Api,
                                     cl_command_queue Handle, AddedFlag Added);
  /// Also for a queue that code without probes made. Null for a bad handle.
  Queue *get(const Library &Api, cl_command_queue Handle);
  /// Null for a handle that no probe has seen.
  Queue *find(cl_command_queue Handle);
  /// Null until there is a queue.
  const Library *library() const { return InUse; }
  Device &device(const Library &Api, cl_device_id Handle);

  void addCommandBuffer(const void *Buffer, cl_command_queue MadeFor);
  /// Null if the buffer was made where no hook saw it.
  GPUINSTR_SIDE_PATH cl_command_queue queueOfCommandBuffer(const void *Buffer);

private:
  Process &Owner;
  Mocks &Fakes;
  std::atomic<uint64_t> Epoch{newEpoch()};
  std::atomic<const Library *> InUse{nullptr};
  std::mutex Lock;
  std::unordered_map<cl_command_queue, Queue> ByHandle;
  std::unordered_map<const void *, cl_command_queue> ByCommandBuffer;
  std::unordered_map<cl_device_id, Device> Devices;
};

} // namespace gpuinstr::opencl

#endif
