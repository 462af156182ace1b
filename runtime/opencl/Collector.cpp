#include "opencl/Collector.h"

#include <algorithm>
#include <utility>

namespace gpuinstr::opencl {
namespace {

constexpr size_t BacklogLimit = 1024;
constexpr uint64_t LongestBacklogNs = 250'000'000;
/// Commands mostly finish in order. Asking about every unfinished one after
/// every wait would cost time in the square of the backlog.
constexpr size_t MostPassedOver = 16;

/// What this thread has enqueued since it last collected.
thread_local struct {
  size_t Count;
  uint64_t SinceNs;
} Uncollected;

/// A command was queued during its call, which bounds the clocks' offset. This
/// needs no clGetDeviceAndHostTimer, and follows drift.
uint64_t calibrate(const Command &Done, uint64_t QueuedNs) {
  uint64_t &Offset = Done.Target->ClockOffsetNs;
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
  Work &Result = Done.Description;
  Result.Timed = true;
  Result.StartNs = *Start;
  Result.EndNs = *End;
  if (Owner.file().mode() == format::Mode::Light)
    Done.Plan->observe(*End - *Start);
  const uint64_t Queued =
      std::min(Time(CL_PROFILING_COMMAND_QUEUED).value_or(*Start), *Start);
  Result.QueuedNs = *Start - Queued;
  Result.ClockOffsetNs = calibrate(Done, Queued);
}

/// A long list is not searched: any event may be in it.
bool mayHold(Awaited List, cl_event Event) {
  return List.Count > MostPassedOver ||
         std::count(List.Events, List.Events + List.Count, Event);
}

} // namespace

void Collector::add(const Library &Api, ThreadLog &Thread,
                    const Command &Enqueued) {
  Posted.post(Thread.mailbox(GPUINSTR_BACKEND_OPENCL), Enqueued);
  if (Uncollected.Count++ == 0)
    Uncollected.SinceNs = Enqueued.CallEndNs;
  // Light mode spaces its samples by the durations that it has seen.
  const size_t Limit =
      Owner.file().mode() == format::Mode::Light ? 16 : BacklogLimit;
  if (Uncollected.Count >= Limit ||
      Enqueued.CallEndNs > Uncollected.SinceNs + LongestBacklogNs)
    collectUnlessBusy(Api);
}

bool Collector::collect(const Library &Api, Awaited Finished) {
  return collectAndUnlock(Api, Finished, std::unique_lock(Lock));
}

void Collector::collectUnlessBusy(const Library &Api) {
  if (std::unique_lock Guard(Lock, std::try_to_lock); Guard)
    collectAndUnlock(Api, {}, std::move(Guard));
}

bool Collector::collectAndUnlock(const Library &Api, Awaited Finished,
                                 std::unique_lock<std::mutex> Guard) {
  Uncollected.Count = 0;
  takeNewCommands();
  Batch.clear();
  for (Queue *Next : Busy)
    collectFrom(Api, *Next, Finished);
  Busy.erase(std::remove_if(Busy.begin(), Busy.end(),
                            [](Queue *Next) { return Next->Backlog.empty(); }),
             Busy.end());
  if (!Batch.empty())
    Owner.work().add(Batch);
  const bool NoneLeft = Busy.empty();
  // Releasing may run the program's callbacks, so not under the lock.
  while (!Spent.empty()) {
    std::array<cl_event, 256> Some;
    const size_t Count = std::min(Spent.size(), Some.size());
    std::copy(Spent.end() - Count, Spent.end(), Some.begin());
    Spent.resize(Spent.size() - Count);
    const bool HasMore = !Spent.empty();
    Guard.unlock();
    std::for_each_n(Some.begin(), Count, Api.ReleaseEvent);
    // Otherwise the thread that has the lock releases the rest.
    if (!HasMore || !Guard.try_lock())
      break;
  }
  return NoneLeft;
}

void Collector::takeNewCommands() {
  bool IsInOrder = true;
  Posted.drain([&](const Command &New) {
    std::vector<Command> &Backlog = New.On->Backlog;
    if (Backlog.empty())
      Busy.push_back(New.On);
    else
      IsInOrder &= Backlog.back().CallStartNs <= New.CallStartNs;
    Backlog.push_back(New);
  });
  if (IsInOrder)
    return;
  // Threads share a queue, and their commands came one thread at a time.
  const auto Earlier = [](const Command &A, const Command &B) {
    return A.CallStartNs < B.CallStartNs;
  };
  for (Queue *Next : Busy) {
    const auto First = Next->Backlog.begin() + Next->Oldest;
    const auto End = Next->Backlog.end();
    const auto Unsorted = std::is_sorted_until(First, End, Earlier);
    std::sort(Unsorted, End, Earlier);
    std::inplace_merge(First, Unsorted, End, Earlier);
  }
}

void Collector::collectFrom(const Library &Api, Queue &From, Awaited Finished) {
  std::vector<Command> &Backlog = From.Backlog;
  // Out of order, any may have finished: look at all whenever they have
  // doubled.
  const size_t Waiting = Backlog.size() - From.Oldest;
  if (!From.IsInOrder && Waiting > 2 * From.FewestWaiting)
    Finished = {nullptr, SIZE_MAX};
  const bool LooksFurther =
      Finished.Count == SIZE_MAX || (Finished.Count && !From.IsInOrder);
  size_t PassedOver = 0;
  size_t End = From.Oldest;
  for (size_t I = End;
       I < Backlog.size() && (PassedOver < MostPassedOver || LooksFurther);
       ++I) {
    if ((PassedOver < MostPassedOver || mayHold(Finished, Backlog[I].Event)) &&
        read(Api, Backlog[I]))
      End = I + 1;
    else
      ++PassedOver;
  }
  // The unfinished move up to the rest, which may be many and stay in place.
  const auto Oldest = std::make_reverse_iterator(Backlog.begin() + From.Oldest);
  From.Oldest = Backlog.rend() -
                std::remove_if(Backlog.rend() - End, Oldest,
                               [](const Command &C) { return !C.Event; });
  const size_t Left = Backlog.size() - From.Oldest;
  From.FewestWaiting =
      Finished.Count == SIZE_MAX ? Left : std::min(From.FewestWaiting, Left);
  if (2 * From.Oldest >= Backlog.size())
    Backlog.erase(Backlog.begin(),
                  Backlog.begin() + std::exchange(From.Oldest, 0));
}

bool Collector::read(const Library &Api, Command &Next) {
  // Times alone will not do: NVIDIA gives some for a command that has not run.
  const cl_int Status = query<cl_int>(Api.GetEventInfo, Next.Event,
                                      CL_EVENT_COMMAND_EXECUTION_STATUS)
                            .value_or(CL_INVALID_EVENT);
  if (Status > CL_COMPLETE)
    return false;
  if (isFatal(Status))
    Owner.tickets().failDevice(Status);
  if (Status == CL_COMPLETE)
    readTimes(Api, Next, Owner);
  else
    Owner.names().note("an OpenCL command was accepted but then failed with "
                       "status " +
                       std::to_string(Status) + ", so it has no device time");
  Batch.push_back(Next.Description);
  Spent.push_back(std::exchange(Next.Event, nullptr));
  return true;
}

} // namespace gpuinstr::opencl
