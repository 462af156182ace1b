// Numbers a process's CUDA devices and streams.
#ifndef GPUINSTR_RUNTIME_CUDA_TOPOLOGY_H
#define GPUINSTR_RUNTIME_CUDA_TOPOLOGY_H

#include "core/Catalog.h"
#include "core/HandleCache.h"
#include "cuda/Driver.h"

#include <map>

namespace gpuinstr::cuda {

struct Stream {
  uint32_t Id;
  format::DeviceRecord *Device;
};

class Topology {
public:
  explicit Topology(Catalog &Names) : Names(Names) {}

  format::DeviceRecord *device(unsigned Ordinal);
  /// Fills in names and UUIDs, which the driver gives only once it is up.
  void describeDevices(const Driver &Api);

  /// A stream seen for the first time is taken to be on the current device.
  Stream stream(uint64_t Handle, bool ZeroIsPerThread, unsigned CurrentDevice,
                uint32_t Thread);
  /// The handle may come again, for another stream.
  void forgetStream(uint64_t Handle);

private:
  Stream findOrAddStream(uint64_t Key, format::StreamRole Role,
                         unsigned Ordinal);

  Catalog &Names;
  const uint64_t DeviceEpoch = newEpoch();
  std::atomic<uint64_t> StreamEpoch{newEpoch()};
  std::atomic<bool> HasUndescribed{false};

  std::mutex Lock;
  std::map<unsigned, format::DeviceRecord *> Devices;
  std::unordered_map<uint64_t, Stream> Streams;
};

} // namespace gpuinstr::cuda

#endif
