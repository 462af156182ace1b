// Turns CUPTI's activity records into finished work.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_ACTIVITYREADER_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_ACTIVITYREADER_H

#include "core/Process.h"
#include "cuda/Topology.h"
#include "cuda/cupti/GraphNodes.h"
#include "cuda/cupti/Issuers.h"
#include "cuda/cupti/Library.h"

namespace gpuinstr::cuda {

class ActivityReader {
public:
  ActivityReader(Process &Owner, const Cupti &Api, Topology &Devices,
                 Correlations &Calls, GraphNodes &Nodes)
      : Owner(Owner), Api(Api), Devices(Devices), Calls(Calls), Nodes(Nodes) {}

  /// One thread at a time. Returns the work that it has recorded.
  const std::vector<Work> &read(uint8_t *Buffer, size_t Size);
  /// How many of a lent buffer's bytes, from Buffer on, are records of work
  /// that has finished. CUPTI has no more use for those.
  size_t finishedBytes(uint8_t *Buffer, size_t Size) const;
  /// From now on a record without times is unfinished work, not a fault.
  void expectUnfinishedWork() { Forced = true; }

private:
  template <typename Record>
  Work &addWork(const Record &Activity, gpuinstr_kind Kind,
                std::string_view Name);
  uint32_t nameId(std::string_view Name);
  void addKernel(const CUpti_ActivityKernel9 &Kernel);
  void addManagedActivity(const CUpti_ActivityUnifiedMemoryCounter2 &Counter);
  template <typename Record> void addCopy(const Record &Copy);

  Process &Owner;
  const Cupti &Api;
  Topology &Devices;
  Correlations &Calls;
  GraphNodes &Nodes;
  std::atomic<bool> Forced{false};

  HashCache<uint32_t> Names;
  std::vector<Work> Batch;
  /// Where the work of an ignored call goes.
  Work Discarded;
  const bool IsLight = Owner.file().mode() == format::Mode::Light;
  const bool MayMeetTwins = !currentRun().Options.Metrics.empty();
};

} // namespace gpuinstr::cuda

#endif
