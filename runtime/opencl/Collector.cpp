#include "opencl/Collector.h"

#include "core/Sanitizers.h"
#include "opencl/ClockOffset.h"
#include "opencl/OpenCLBackend.h"

#include <algorithm>
#include <utility>

namespace gpuinstr::opencl {
namespace {

constexpr size_t BacklogLimit = 1024;
constexpr uint64_t LongestBacklogNs = 250'000'000;
/// Commands mostly finish in order. Asking about every unfinished one after
/// every wait would cost time in the square of the backlog.
constexpr size_t MostPassedOver = 16;
/// Likewise for queues on which nothing has finished.
constexpr size_t MostQueuesPassedOver = 16;

/// What this thread has enqueued since it last collected.
thread_local struct {
  size_t Count;
  uint64_t SinceNs;
} Uncollected;

uint64_t calibrate(const Command &Done, uint64_t QueuedNs) {
  // After a quick call the offset is close enough, and the clock is not read.
  constexpr uint64_t QuickCallNs = 20'000;
  const bool WasSlow = Done.CallEndNs - Done.CallStartNs > QuickCallNs;
  uint64_t &Offset = Done.Target->ClockOffsetNs;
  const CommandTimes Own{QueuedNs, Done.Description.EndNs, Done.CallStartNs,
                         Done.CallEndNs,
                         WasSlow ? os::monotonicNs() : UINT64_MAX};
  if (Done.Target->Stamps.isLate(Own)) {
    // Work cannot end in the future. A little too late is drift, and far too
    // late is a jump of the device's clock.
    const uint64_t NowNs = os::monotonicNs();
    const uint64_t ExcessNs = std::max(Own.EndNs + Offset, NowNs) - NowNs;
    if (ExcessNs < (NowNs - Own.CallStartNs) / 2)
      return Offset -= ExcessNs;
    Done.Target->Stamps = {};
  }
  return Offset = adjustedOffset(Offset, Own);
}

void readTimes(const Library &Api, Command &Done, Process &Owner,
               RecordedEvents &Shared) {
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
  const auto Reported = Time(CL_PROFILING_COMMAND_QUEUED);
  if (Done.IsShared && Reported)
    Shared.setQueuedNs(Done.Event, *Reported);
  const uint64_t Queued = std::min(Reported.value_or(*Start), *Start);
  if (Queued > Done.On->LatestQueuedNs.load(std::memory_order_relaxed))
    Done.On->LatestQueuedNs.store(Queued, std::memory_order_relaxed);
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
  Posted.postAndList(Thread.backends().Commands, Enqueued);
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

void Collector::letGoOf(const Library &Api, Queue &Released) {
  {
    const std::lock_guard Guard(ReleasedLock);
    ReleasedQueues.push_back(&Released);
    ++ReleasedCount;
  }
  collectUnlessBusy(Api);
}

void Collector::onFinished(cl_event, cl_int, void *Released) {
  shielded([&] {
    if (Process *Self = Process::ifStarted())
      Self->backend<OpenCLBackend>().commands().letGoOf(
          *Library::get(), *static_cast<Queue *>(Released));
  });
}

bool Collector::collectAndUnlock(const Library &Api, Awaited Finished,
                                 std::unique_lock<std::mutex> Guard) {
  Uncollected.Count = 0;
  bool NoneLeft = false;
  do {
    takeNewCommands();
    Batch.clear();
    if (ReleasedCount)
      collectFromReleased(Api);
    collectInTurn(Api, std::exchange(Finished, {}));
    if (!Batch.empty())
      Owner.work().add(Batch);
    NoneLeft = Busy.empty();
    releaseAndUnlock(Api, Guard);
    // A thread that found the lock taken has left its queue to us. The addition
    // orders this reading after the unlocking.
  } while (ReleasedCount.fetch_add(0) && Guard.try_lock());
  return NoneLeft;
}

// The driver may run callbacks in these calls, so not under the lock.
void Collector::releaseAndUnlock(const Library &Api,
                                 std::unique_lock<std::mutex> &Guard) {
  const auto Watched = std::exchange(ToWatch, {});
  // If the lock is taken meanwhile, that thread releases the rest.
  for (bool HasMore = true; HasMore; HasMore = HasMore && Guard.try_lock()) {
    std::array<cl_event, 64> Some;
    const size_t Count = std::min(Spent.size(), Some.size());
    std::copy(Spent.end() - Count, Spent.end(), Some.begin());
    Spent.resize(Spent.size() - Count);
    HasMore = !Spent.empty();
    Guard.unlock();
    if (!Count)
      break;
    const sanitizers::ProgramsLocks Seen;
    std::for_each_n(Some.begin(), Count, Api.ReleaseEvent);
  }
  for (const auto &[Event, On] : Watched) {
    const sanitizers::ProgramsLocks Seen;
    Api.SetEventCallback(Event, CL_COMPLETE, onFinished, On);
    Api.ReleaseEvent(Event);
  }
}

void Collector::takeNewCommands() {
  std::vector<Queue *> Unsorted;
  Posted.drainListed([&](const Command &New) {
    std::vector<Command> &Backlog = New.On->Backlog;
    if (!std::exchange(New.On->IsBusy, true))
      Busy.push_back(New.On);
    if (!Backlog.empty() && Backlog.back().CallStartNs > New.CallStartNs &&
        !std::exchange(New.On->IsUnsorted, true))
      Unsorted.push_back(New.On);
    Backlog.push_back(New);
  });
  // Threads share a queue, and their commands came one thread at a time.
  const auto Earlier = [](const Command &A, const Command &B) {
    return A.CallStartNs < B.CallStartNs;
  };
  for (Queue *Next : Unsorted) {
    const auto First = Next->Backlog.begin() + Next->Oldest;
    const auto End = Next->Backlog.end();
    const auto Rest = std::is_sorted_until(First, End, Earlier);
    std::sort(Rest, End, Earlier);
    std::inplace_merge(First, Rest, End, Earlier);
    Next->IsUnsorted = false;
  }
}

void Collector::collectFromReleased(const Library &Api) {
  std::vector<Queue *> Released;
  {
    const std::lock_guard Guard(ReleasedLock);
    Released.swap(ReleasedQueues);
    ReleasedCount = 0;
  }
  // Their last commands may have been posted since we looked.
  takeNewCommands();
  for (Queue *Next : Released) {
    collectFrom(Api, *Next, {nullptr, SIZE_MAX});
    if (Next->Backlog.empty() || !Api.SetEventCallback)
      continue;
    // One callback at a time will do, on the command likeliest to finish last.
    Command &Last = Next->Backlog.back();
    if (!std::exchange(Last.IsWatched, true) &&
        Api.RetainEvent(Last.Event) == CL_SUCCESS)
      ToWatch.emplace_back(Last.Event, Next);
  }
}

void Collector::collectFromAwaited(const Library &Api, Awaited Finished) {
  if (Finished.On) {
    collectFrom(Api, *Finished.On, Finished);
    return;
  }
  for (size_t I = 0; I < Finished.Count; ++I)
    if (const cl_event *Event = &Finished.Events[I]; isDriversHandle(*Event))
      if (Queue *On =
              Known.find(query<cl_command_queue>(Api.GetEventInfo, *Event,
                                                 CL_EVENT_COMMAND_QUEUE)
                             .value_or(nullptr)))
        collectFrom(Api, *On, {Event, 1});
}

void Collector::collectInTurn(const Library &Api, Awaited Finished) {
  const bool VisitsAll =
      Finished.Count == SIZE_MAX || Busy.size() <= MostQueuesPassedOver;
  if (VisitsAll)
    Turn = 0;
  else
    collectFromAwaited(Api, std::exchange(Finished, {}));
  for (size_t Left = Busy.size(), PassedOver = 0;
       Left && (VisitsAll || PassedOver < MostQueuesPassedOver); --Left) {
    Turn = Turn < Busy.size() ? Turn : 0;
    Queue &Next = *Busy[Turn];
    const size_t Before = Batch.size();
    collectFrom(Api, Next, Finished);
    if (Next.Backlog.empty()) {
      Next.IsBusy = false;
      Busy[Turn] = Busy.back();
      Busy.pop_back();
    } else {
      ++Turn;
      PassedOver += Batch.size() == Before;
    }
  }
}

void Collector::collectFrom(const Library &Api, Queue &From, Awaited Finished) {
  std::vector<Command> &Backlog = From.Backlog;
  // Out of order, any may have finished: look at all whenever they have
  // doubled.
  const size_t Waiting = Backlog.size() - From.Oldest;
  if (!From.IsInOrder && Waiting > 2 * From.FewestWaiting)
    Finished = {nullptr, SIZE_MAX};
  size_t Unseen =
      From.IsInOrder && Finished.Count != SIZE_MAX ? 0 : Finished.Count;
  size_t PassedOver = 0;
  size_t End = From.Oldest;
  for (size_t I = End;
       I < Backlog.size() && (PassedOver < MostPassedOver || Unseen); ++I) {
    const bool MayBeAwaited = Unseen && mayHold(Finished, Backlog[I].Event);
    if (MayBeAwaited && Finished.Count <= MostPassedOver)
      --Unseen;
    if ((PassedOver < MostPassedOver || MayBeAwaited) && read(Api, Backlog[I]))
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
    readTimes(Api, Next, Owner, Shared);
  else
    Owner.names().note("an OpenCL command was accepted but then failed with "
                       "status " +
                       std::to_string(Status) + ", so it has no device time");
  Batch.push_back(Next.Description);
  Spent.push_back(std::exchange(Next.Event, nullptr));
  return true;
}

} // namespace gpuinstr::opencl
