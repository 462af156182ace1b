// Samples whether the GPUs are being held below their clock, through NVML.
#ifndef GPUINSTR_RUNTIME_CUDA_COUNTERS_CLOCKWATCH_H
#define GPUINSTR_RUNTIME_CUDA_COUNTERS_CLOCKWATCH_H

#include "core/Catalog.h"
#include "support/Nvml.h"

#include <map>

namespace gpuinstr::cuda {

class ClockWatch {
public:
  explicit ClockWatch(Catalog &Names) : Names(Names) {}

  /// Does nothing for a device that it has seen, or if NVML is missing.
  void watch(const format::DeviceRecord &Device);
  /// A sample stands for the time since the last one.
  void sample();

private:
  struct Watched {
    /// NVML's; null if it does not know the device.
    void *Handle = nullptr;
    format::ClocksRecord *Record = nullptr;
  };

  Catalog &Names;
  std::mutex Lock;
  std::map<uint32_t, Watched> Devices;
  uint64_t LastSampleNs = 0;
  std::optional<Nvml> Api;
};

} // namespace gpuinstr::cuda

#endif
