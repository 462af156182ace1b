// Sets twins up to take launches, and records their counts when those arrive.
// Any thread may use it.
#ifndef GPUINSTR_RUNTIME_CUDA_TWINS_TWINRUNNER_H
#define GPUINSTR_RUNTIME_CUDA_TWINS_TWINRUNNER_H

#include "core/Process.h"
#include "cuda/Driver.h"
#include "cuda/counters/CounterLog.h"
#include "cuda/counters/KernelChoice.h"
#include "cuda/twins/Schedule.h"
#include "cuda/twins/Tables.h"
#include "cuda/twins/Twin.h"

#include <list>

namespace gpuinstr::cuda {

/// A launch that a twin has taken.
struct Substitution {
  Twin Replacement;
  Tables::Room Counts;
  LaunchRequest Request;
  CUstream Stream;
  Work Description;
  Schedule::Series *Of;
  uint32_t Shift;
  /// The twin's. They point into this, and to the original's.
  std::vector<void *> Arguments = {};
};

class TwinRunner {
public:
  TwinRunner(Process &Owner, const Driver &DriverApi, const TwinApi &Api)
      : Owner(Owner), DriverApi(DriverApi), Api(Api), Memory(Api),
        Log(Owner.names()) {}

  /// Loading it has waited for all earlier work.
  void addModule(std::string_view Bytes) {
    Known.add(Cubin(Bytes));
    MayKernelWait = false;
  }
  bool knows(const char *Kernel) { return !Known.of(Kernel).empty(); }
  static constexpr const char *NotBuilt =
      "kernels that were not built with 'gpuinstr-cc --kernel-probes' have no "
      "counters";
  /// After begin, for every launch. Kernel is null for a graph.
  void noteLaunch(const char *Kernel);

  /// Null if the original is to run. Otherwise the caller launches the twin on
  /// Stream, and then calls end.
  std::unique_ptr<Substitution> begin(CUcontext Context, CUstream Stream,
                                      const char *Kernel,
                                      const LaunchRequest &Request,
                                      const Work &Description);
  void end(std::unique_ptr<Substitution> Own, bool WasLaunched);
  /// Records the counts that have arrived.
  void harvest();
  /// The program was held up from then until now.
  void addDelay(uint64_t StartNs, const std::optional<Work> &Counted);
  bool hasMatchedNoKernel() const {
    return !HasChosen && !Options.MetricsKernels.empty();
  }

private:
  struct Recorded {
    uint32_t Operation;
    format::CountedWorkRecord *Work;
  };

  Schedule::Series *seriesDue(const char *Kernel, const LaunchRequest &Request,
                              const Work &Description);
  void refuse(Schedule::Series &Of, const char *Kernel,
              const std::string &Reason);
  bool gather(Substitution &Own, CUdeviceptr Results) const;
  void record(const Substitution &Own, const uint64_t *Counts);

  Process &Owner;
  const Driver &DriverApi;
  const TwinApi &Api;
  const Settings &Options = currentRun().Options;
  const KernelChoice Choice{Options.MetricsKernels};
  Manifests Known;
  std::atomic<bool> HasChosen{false};
  std::atomic<bool> MayKernelWait{false};

  /// The driver is called under this one alone, so harvest never waits for it.
  std::mutex MemoryLock;
  Tables Memory;

  std::mutex Lock;
  Schedule Due{Options.MetricsSamples};
  std::unordered_map<uint64_t, bool> Chosen;
  std::list<std::unique_ptr<Substitution>> Pending;
  /// Rooms that Memory has yet to get back.
  std::vector<Tables::Room> Read;
  std::map<const Schedule::Series *, Recorded> Records;
  format::CollectionRecord *Summary = nullptr;
  CounterLog Log;
};

} // namespace gpuinstr::cuda

#endif
