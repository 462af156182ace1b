// Reads the times of commands that have finished. It never waits for one.
#ifndef GPUINSTR_RUNTIME_OPENCL_COLLECTOR_H
#define GPUINSTR_RUNTIME_OPENCL_COLLECTOR_H

#include "core/Mailboxes.h"
#include "opencl/Queue.h"

namespace gpuinstr::opencl {

/// How a kernel's fault is reported, by a wait or a command; the second is
/// NVIDIA's.
inline bool isFatal(int64_t Status) {
  return Status == CL_OUT_OF_RESOURCES || Status == -9999;
}

/// The events that a call has waited for; none if it waited for a whole queue.
struct Awaited {
  const cl_event *Events = nullptr;
  size_t Count = 0;
};

class Collector {
public:
  explicit Collector(Process &Owner) : Owner(Owner) {}

  /// Collects as well, when many of the thread's commands have waited, or long.
  void add(const Library &Api, ThreadLog &Thread, const Command &Enqueued);

  /// Over all queues, since a wait on one can finish another's work. When it
  /// returns, what was waited for is in the recording. True if nothing is left.
  bool collect(const Library &Api, Awaited Finished);
  /// Looks at every command. True if none is left.
  bool collectAll(const Library &Api) {
    return collect(Api, {nullptr, SIZE_MAX});
  }
  /// For calls that are allowed in a callback, where waiting could deadlock.
  void collectUnlessBusy(const Library &Api);

private:
  bool collectAndUnlock(const Library &Api, Awaited Finished,
                        std::unique_lock<std::mutex> Guard);
  void takeNewCommands();
  void collectFrom(const Library &Api, Queue &From, Awaited Finished);
  /// False while it is unfinished.
  bool read(const Library &Api, Command &Next);

  Process &Owner;
  Mailboxes<Command> Posted;
  std::mutex Lock;
  /// The queues that have a backlog.
  std::vector<Queue *> Busy;
  std::vector<Work> Batch;
  std::vector<cl_event> Spent;
};

} // namespace gpuinstr::opencl

#endif
