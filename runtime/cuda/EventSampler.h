// Light mode's device times: a pair of events round each call that is sampled.
//
// Nothing tells us when a context is destroyed, and its events with it. So they
// are touched only on a thread whose current context is theirs, and alive.
#ifndef GPUINSTR_RUNTIME_CUDA_EVENTSAMPLER_H
#define GPUINSTR_RUNTIME_CUDA_EVENTSAMPLER_H

#include "core/HandleCache.h"
#include "core/Process.h"
#include "core/RecentMedian.h"
#include "cuda/Driver.h"
#include "cuda/EventBias.h"

#include <map>

namespace gpuinstr::cuda {

struct SamplePool;

/// The events that time one call.
struct Sample {
  SamplePool *Home = nullptr;
  /// Before and after the work, and now and then one straight after that.
  std::array<void *, 3> Events{};
  bool HasEmptyPair = false;
  uint64_t BegunNs = 0;
  Bracketing Seen;
  SamplePlan *Plan = nullptr;
  Work Done;
};

/// One context's samples. A later context may have the same handle, with
/// another id.
struct SamplePool {
  std::mutex Lock;
  unsigned long long ContextId = 0;
  std::deque<Sample> Samples;
  std::vector<Sample *> Free;
  std::vector<Sample *> Running;
  std::vector<Work> Finished;
  uint64_t Taken = 0;
  RecentMedian EmptyPairNs;
};

class EventSampler {
public:
  /// The driver must have GetContextId.
  EventSampler(Process &Owner, const Driver &Api);

  /// The call's stream must be known not to be capturing.
  GPUINSTR_SIDE_PATH void begin(Call &Open);
  /// For a call to which begin gave a sample.
  GPUINSTR_SIDE_PATH void end(Call &Open);
  /// Records the current context's finished samples. True if none is left.
  GPUINSTR_SIDE_PATH bool collect();

private:
  using Pool = SamplePool;

  /// Null if the thread has no live context, or another thread has its pool.
  Pool *tryLockPool(std::unique_lock<std::mutex> &Guard);
  Sample *takeSample(Pool &From);
  void collect(Pool &From, size_t MostPassedOver);
  /// False while its work is unfinished.
  bool read(Sample &Next);

  Process &Owner;
  const Driver &Api;
  const bool LaunchesBlock;
  const uint64_t Epoch = newEpoch();
  /// Lets a wait that has nothing to collect return without a lock.
  std::atomic<size_t> Outstanding{0};
  std::mutex Lock;
  std::map<void *, Pool> Pools;
};

} // namespace gpuinstr::cuda

#endif
