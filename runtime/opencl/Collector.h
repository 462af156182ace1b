// Reads the times of commands that have finished. It never waits for one.
#ifndef GPUINSTR_RUNTIME_OPENCL_COLLECTOR_H
#define GPUINSTR_RUNTIME_OPENCL_COLLECTOR_H

#include "core/Mailboxes.h"
#include "opencl/Queues.h"
#include "opencl/RecordedEvents.h"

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
  /// The queue that it was given, if any.
  Queue *On = nullptr;
};

class Collector {
public:
  Collector(Process &Owner, Queues &Known, RecordedEvents &Shared)
      : Owner(Owner), Known(Known), Shared(Shared) {}

  /// Collects as well, when many of the thread's commands have waited, or long.
  void add(const Library &Api, ThreadLog &Thread, const Command &Enqueued);

  /// When it returns, what was waited for is in the recording. It looks at
  /// other queues too, since a wait on one can finish another's work. True if
  /// nothing is left.
  bool collect(const Library &Api, Awaited Finished);
  /// Looks at every command. True if none is left.
  bool collectAll(const Library &Api) {
    return collect(Api, {nullptr, SIZE_MAX});
  }
  /// For calls that are allowed in a callback, where waiting could deadlock.
  void collectUnlessBusy(const Library &Api);
  /// For a queue that the program has released. Our events keep it and its
  /// context alive, so they are let go as soon as they have finished.
  void letGoOf(const Library &Api, Queue &Released);

private:
  bool collectAndUnlock(const Library &Api, Awaited Finished,
                        std::unique_lock<std::mutex> Guard);
  void takeNewCommands();
  void collectFromAwaited(const Library &Api, Awaited Finished);
  void collectInTurn(const Library &Api, Awaited Finished);
  void collectFromReleased(const Library &Api);
  void releaseAndUnlock(const Library &Api,
                        std::unique_lock<std::mutex> &Guard);
  static void CL_CALLBACK onFinished(cl_event, cl_int, void *Released);
  void collectFrom(const Library &Api, Queue &From, Awaited Finished);
  /// False while it is unfinished.
  bool read(const Library &Api, Command &Next);

  Process &Owner;
  Queues &Known;
  RecordedEvents &Shared;
  Mailboxes<Command> Posted;

  std::mutex ReleasedLock;
  std::vector<Queue *> ReleasedQueues;
  std::atomic<size_t> ReleasedCount{0};

  std::mutex Lock;
  /// The queues that have a backlog, and the one whose turn is next.
  std::vector<Queue *> Busy;
  size_t Turn = 0;
  /// We own a further reference to each event.
  std::vector<std::pair<cl_event, Queue *>> ToWatch;
  std::vector<Work> Batch;
  std::vector<cl_event> Spent;
};

} // namespace gpuinstr::opencl

#endif
