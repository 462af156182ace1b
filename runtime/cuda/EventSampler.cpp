#include "cuda/EventSampler.h"

#include <cstdlib>
#include <utility>

namespace gpuinstr::cuda {
namespace {

constexpr size_t MostSamples = 2048;

bool launchesBlock() {
  const char *Setting = std::getenv("CUDA_LAUNCH_BLOCKING");
  return Setting && Setting[0] == '1';
}

format::ShapeRecord shapeOf(const gpuinstr_probe &Probe) {
  return {0,
          0,
          {Probe.grid[0], Probe.grid[1], Probe.grid[2]},
          {Probe.block[0], Probe.block[1], Probe.block[2]},
          format::UnknownCount,
          format::UnknownCount,
          static_cast<uint32_t>(Probe.shared_bytes),
          format::UnknownCount};
}

} // namespace

EventSampler::EventSampler(Process &Owner, const Driver &Api)
    : Owner(Owner), Api(Api), LaunchesBlock(launchesBlock()) {}

EventSampler::Pool *
EventSampler::tryLockPool(std::unique_lock<std::mutex> &Guard) {
  void *Context = Api.currentContext();
  unsigned long long Id = 0;
  if (!Context || Api.GetContextId(nullptr, &Id) != 0)
    return nullptr;
  thread_local HandleCache<Pool *> Cache;
  Pool *Found = Cache.get(reinterpret_cast<uintptr_t>(Context), Epoch, [&] {
    const std::lock_guard Adding(Lock);
    return &Pools[Context];
  });
  Guard = std::unique_lock(Found->Lock, std::try_to_lock);
  if (!Guard)
    return nullptr;
  if (std::exchange(Found->ContextId, Id) != Id) {
    Outstanding -= Found->Running.size();
    Found->Running.clear();
    Found->Free.clear();
    for (Sample &Stale : Found->Samples) {
      Stale.Events = {};
      Found->Free.push_back(&Stale);
    }
  }
  return Found;
}

Sample *EventSampler::takeSample(Pool &From) {
  if (From.Free.empty() && From.Samples.size() < MostSamples)
    From.Free.push_back(&From.Samples.emplace_back());
  if (From.Free.empty())
    return nullptr;
  Sample *Taken = From.Free.back();
  for (void *&Event : Taken->Events)
    if (!Event && Api.CreateEvent(&Event, 0) != 0)
      return nullptr;
  From.Free.pop_back();
  Taken->Home = &From;
  Taken->HasEmptyPair =
      From.Taken < 16 || From.Taken % 16 == 0 || !From.EmptyPairNs.get();
  ++From.Taken;
  return Taken;
}

void EventSampler::begin(Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  const uint64_t On = streamOf(Probe);
  if (Probe.direction == GPUINSTR_DIRECTION_HTOH)
    return;
  std::unique_lock<std::mutex> Guard;
  Pool *From = tryLockPool(Guard);
  if (!From)
    return;
  const RelaxedCapture Relaxed(Api);
  collect(*From, 1);
  Sample *Taken = takeSample(*From);
  Guard.unlock();
  if (!Taken)
    return;
  Taken->Seen.WasIdle = Api.QueryStream(On) == 0;
  Taken->BegunNs = os::monotonicNs();
  if (Api.RecordEvent(Taken->Events[0], On) == 0) {
    Open.Cuda.Timing = Taken;
    return;
  }
  Guard.lock();
  From->Free.push_back(Taken);
}

void EventSampler::end(Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  Sample &Taken = *Open.Cuda.Timing;
  const uint64_t On = streamOf(Probe);
  const bool IsWhole = Probe.status == 0 && !Open.Captured &&
                       !isWithoutWork(Probe) &&
                       Api.RecordEvent(Taken.Events[1], On) == 0;
  if (IsWhole) {
    Bracketing &Seen = Taken.Seen;
    Seen.CallNs = Open.EndNs - Open.StartNs;
    Seen.RecordingNs =
        std::max(os::monotonicNs() - Taken.BegunNs, Seen.CallNs) - Seen.CallNs;
    Taken.HasEmptyPair =
        Taken.HasEmptyPair && Api.RecordEvent(Taken.Events[2], On) == 0;
    const RelaxedCapture Relaxed(Api);
    Seen.WasQueued = !Seen.WasIdle && Api.QueryEvent(Taken.Events[0]) != 0;
    Seen.WorksInCall = Probe.kind == GPUINSTR_KIND_COPY || LaunchesBlock;
    Taken.Plan = &Open.Counted->Samples;
    Taken.Done = workOf(Open);
    if (Probe.kind == GPUINSTR_KIND_KERNEL && Probe.grid[0])
      Taken.Done.Shape = shapeOf(Probe);
    Process::expectWorkAtExit();
    ++Outstanding;
  }
  const std::lock_guard Guard(Taken.Home->Lock);
  (IsWhole ? Taken.Home->Running : Taken.Home->Free).push_back(&Taken);
}

bool EventSampler::read(Sample &Next) {
  const auto Between = [&](size_t First, uint64_t &Ns) {
    float Ms = 0;
    const int Status =
        Api.GetElapsedMs(&Ms, Next.Events[First], Next.Events[First + 1]);
    Ns = static_cast<uint64_t>(std::max(Ms, 0.0F) * 1e6);
    return Status;
  };
  Pool &Home = *Next.Home;
  uint64_t Ns = 0;
  int Status = Next.HasEmptyPair ? Between(1, Ns) : 0;
  if (Next.HasEmptyPair && Status == 0)
    Home.EmptyPairNs.add(Ns);
  if (Status == 0)
    Status = Between(0, Ns);
  if (isFatal(Status))
    Owner.tickets().failDevice(Status);
  if (Status != 0 || !Home.EmptyPairNs.get())
    return Status != NotReady;
  if (const auto Corrected =
          withoutBias(Ns, *Home.EmptyPairNs.get(), Next.Seen)) {
    Next.Plan->observe(*Corrected);
    Next.Done.Timed = true;
    Next.Done.TimerDoubtNs = RemainingBiasNs;
    Next.Done.EndNs = *Corrected;
    Home.Finished.push_back(Next.Done);
  }
  return true;
}

void EventSampler::collect(Pool &From, size_t MostPassedOver) {
  const auto Oldest = From.Running.begin();
  auto Kept = Oldest;
  auto Next = Oldest;
  for (; Next != From.Running.end() &&
         static_cast<size_t>(Kept - Oldest) < MostPassedOver;
       ++Next) {
    if (read(**Next))
      From.Free.push_back(*Next);
    else
      *Kept++ = *Next;
  }
  Outstanding -= Next - Kept;
  From.Running.erase(Kept, Next);
  if (!From.Finished.empty())
    Owner.work().add(From.Finished);
  From.Finished.clear();
}

bool EventSampler::collect() {
  std::unique_lock<std::mutex> Guard;
  Pool *From = Outstanding ? tryLockPool(Guard) : nullptr;
  if (!From)
    return true;
  const RelaxedCapture Relaxed(Api);
  collect(*From, 4);
  return From->Running.empty();
}

} // namespace gpuinstr::cuda
