// Sets twins up to take launches, and records their counts when those arrive.
// Any thread may use it.
#ifndef GPUINSTR_RUNTIME_CUDA_TWINS_TWINRUNNER_H
#define GPUINSTR_RUNTIME_CUDA_TWINS_TWINRUNNER_H

#include "counting/TwinLog.h"
#include "cuda/Driver.h"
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
      : Owner(Owner), DriverApi(DriverApi), Api(Api), Memory(Api), Log(Owner) {}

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
  TwinLog &log() { return Log; }

private:
  bool gather(Substitution &Own, CUdeviceptr Results) const;
  void record(const Substitution &Own, const uint64_t *Counts);

  Process &Owner;
  const Driver &DriverApi;
  const TwinApi &Api;
  const Settings &Options = currentRun().Options;
  Manifests Known;
  std::atomic<bool> MayKernelWait{false};

  /// The driver is called under this one alone, so harvest never waits for it.
  std::mutex MemoryLock;
  Tables Memory;

  std::mutex Lock;
  std::list<std::unique_ptr<Substitution>> Pending;
  /// Rooms that Memory has yet to get back.
  std::vector<Tables::Room> Read;
  TwinLog Log;
};

} // namespace gpuinstr::cuda

#endif
