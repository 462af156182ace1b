#include "opencl/Queue.h"

#include <algorithm>

namespace gpuinstr::opencl {
namespace {

constexpr size_t BacklogLimit = 1024;
constexpr uint64_t LongestBacklogNs = 250'000'000;
/// Commands mostly finish in order. Looking past every unfinished one after
/// every wait would cost time in the square of the backlog.
constexpr size_t MostPassedOver = 64;

/// A command was queued during its call, which bounds the clocks' offset. This
/// needs no clGetDeviceAndHostTimer, and follows drift.
uint64_t calibrate(const Command &Done, uint64_t QueuedNs) {
  std::atomic<uint64_t> &Offset = Done.Target->ClockOffsetNs;
  const uint64_t OnHost =
      std::clamp(QueuedNs + Offset, Done.CallStartNs, Done.CallEndNs);
  return Offset = OnHost - QueuedNs;
}

void readTimes(const Library &Api, Command &Done, Process &Owner) {
  const auto Time = [&](cl_profiling_info Name) {
    return query<cl_ulong>(Api.GetEventProfilingInfo, Done.Event, Name);
  };
  const auto Start = Time(CL_PROFILING_COMMAND_START);
  const auto End = Time(CL_PROFILING_COMMAND_END);
  if (!Start || !End || *End == 0 || *End < *Start) {
    Owner.file().countLoss(format::Loss::Timestamps);
    return;
  }
  const uint64_t Queued =
      std::min(Time(CL_PROFILING_COMMAND_QUEUED).value_or(*Start), *Start);
  Work &Result = Done.Description;
  Result.Timed = true;
  Result.StartNs = *Start;
  Result.EndNs = *End;
  Result.QueuedNs = *Start - Queued;
  Result.ClockOffsetNs = calibrate(Done, Queued);
}

} // namespace

bool Queue::add(const Command &Enqueued) {
  const std::lock_guard Guard(Lock);
  Pending.push_back(Enqueued);
  ++Unfinished;
  if (AddedSinceCollection++ == 0)
    FirstAddedNs = Enqueued.CallEndNs;
  return AddedSinceCollection >= BacklogLimit ||
         Enqueued.CallEndNs > FirstAddedNs + LongestBacklogNs;
}

bool Queue::collect(const Library &Api, Process &Owner, bool Thoroughly) {
  if (Unfinished == 0)
    return true;
  // OpenCL is called without the lock: it may run the program's callbacks.
  std::deque<Command> Taken;
  {
    const std::lock_guard Guard(Lock);
    Taken.swap(Pending);
    AddedSinceCollection = 0;
  }
  std::vector<Command> PassedOver;
  std::vector<Work> Finished;
  for (; !Taken.empty() && (Thoroughly || PassedOver.size() < MostPassedOver);
       Taken.pop_front()) {
    Command &Next = Taken.front();
    const cl_int Status = query<cl_int>(Api.GetEventInfo, Next.Event,
                                        CL_EVENT_COMMAND_EXECUTION_STATUS)
                              .value_or(CL_INVALID_EVENT);
    if (Status > CL_COMPLETE) {
      PassedOver.push_back(Next);
      continue;
    }
    if (Status == CL_COMPLETE)
      readTimes(Api, Next, Owner);
    else
      Owner.names().note("an OpenCL command was accepted but then failed with "
                         "status " +
                         std::to_string(Status) + ", so it has no device time");
    Finished.push_back(Next.Description);
    Api.ReleaseEvent(Next.Event);
  }
  if (!Finished.empty())
    Owner.work().add(Finished);
  Taken.insert(Taken.begin(), PassedOver.begin(), PassedOver.end());

  const std::lock_guard Guard(Lock);
  Taken.insert(Taken.end(), Pending.begin(), Pending.end());
  Pending.swap(Taken);
  return (Unfinished -= Finished.size()) == 0;
}

} // namespace gpuinstr::opencl
