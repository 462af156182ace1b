// What CUDA's twins and OpenCL's have in common: the launches that they take,
// and the recording of their figures. Any thread may use it.
#ifndef GPUINSTR_RUNTIME_COUNTING_TWINLOG_H
#define GPUINSTR_RUNTIME_COUNTING_TWINLOG_H

#include "core/Process.h"
#include "counting/CounterTotals.h"
#include "counting/KernelChoice.h"
#include "counting/Schedule.h"

#include <map>

namespace gpuinstr {

class TwinLog {
public:
  explicit TwinLog(Process &Owner) : Owner(Owner) {}

  struct Launch {
    const char *Kernel;
    /// Tells apart different kernels of one name.
    uint64_t Code;
    uint64_t HashOfShape;
    uint64_t Threads;
  };
  /// Notes a launch, and returns its series if a twin should take it.
  Schedule::Series *seriesDue(const Launch &Asked, const Work &Description);
  /// Says why in the report. No later launch of the series is due.
  void refuse(Schedule::Series &Of, const char *Kernel,
              const std::string &Reason);

  struct Figure {
    /// The id of a DeviceLineRecord, or 0 for the whole kernel.
    uint32_t Line;
    std::string_view Name;
    std::string_view Unit;
    double Value;
  };
  struct Counts {
    /// Tells whether launches did the same work.
    double Instructions;
    bool IsFromSample;
    /// That of Instructions, if each launch has its own sample.
    double Variance = 0;
    std::vector<Figure> Figures = {};
  };
  void record(const Schedule::Series &Of, const Work &Description,
              const Counts &Counted);
  /// The program was held up from then until now.
  void addDelay(uint64_t StartNs, const std::optional<Work> &Counted);
  bool hasMatchedNoKernel() const {
    return !HasChosen && !Options.MetricsKernels.empty();
  }

private:
  struct Recorded {
    uint32_t Operation;
    format::CountedWorkRecord *Work;
    double FirstVariance;
  };

  Process &Owner;
  const Settings &Options = currentRun().Options;
  const KernelChoice Choice{Options.MetricsKernels};
  std::atomic<bool> HasChosen{false};

  std::mutex Lock;
  Schedule Due{Options.MetricsSamples};
  std::unordered_map<uint64_t, bool> Chosen;
  std::map<const Schedule::Series *, Recorded> Records;
  format::CollectionRecord *Summary = nullptr;
  CounterTotals Totals{Owner.names()};
};

inline void warnOfNoCounters(Process &Owner, const std::string &Reason) {
  Owner.names().warnOnce("no counters are collected: " + Reason);
}
inline void warnOfNoMatch(Process &Owner) {
  warnOfNoCounters(Owner, "no launch matched GPUINSTR_METRICS_KERNELS='" +
                              currentRun().Options.MetricsKernels + "'");
}

} // namespace gpuinstr

#endif
