// Numbers a process's CUDA devices, contexts and streams.
#ifndef GPUINSTR_RUNTIME_CUDA_TOPOLOGY_H
#define GPUINSTR_RUNTIME_CUDA_TOPOLOGY_H

#include "core/ThreadLog.h"
#include "cuda/Driver.h"

#include <map>
#include <set>

namespace gpuinstr::cuda {

class Topology {
public:
  explicit Topology(Catalog &Names) : Names(Names) {}

  format::DeviceRecord *device(unsigned Ordinal);
  /// Fills in names and UUIDs, which the driver gives only once it is up.
  void describeDevices(const Driver &Api) {
    if (HasUndescribed.load(std::memory_order_relaxed))
      describeNewDevices(Api);
  }
  unsigned currentDevice(const Driver &Api) const {
    return hasOneDevice() ? 0 : Api.currentDevice();
  }

  bool hasOneDevice() const {
    return HasOneDevice.load(std::memory_order_relaxed);
  }

  /// Null for no context.
  GPUINSTR_SIDE_PATH format::ContextRecord *
  context(void *Handle, const format::DeviceRecord *On);
  /// Then a default stream's record stands for several streams.
  bool contextsShareDevice() const {
    return SharesDevice.load(std::memory_order_relaxed);
  }

  /// Handle is not 0. A stream seen for the first time is taken to be on the
  /// device whose ordinal CurrentDevice() gives.
  template <typename Query>
  Placement stream(uint64_t Handle, ThreadLog &Thread, Query CurrentDevice) {
    const uint64_t Key =
        Handle > PerThreadStream
            ? Handle
            : defaultStreamKey(CurrentDevice(),
                               Handle == PerThreadStream ? Thread.id() : 0);
    return Thread.streams().get(Key, StreamEpoch, [&] {
      return findOrAddStream(Key, Handle, CurrentDevice());
    });
  }
  /// The handle may come again, for another stream.
  GPUINSTR_SIDE_PATH void forgetStream(uint64_t Handle);

private:
  /// Odd, so that it equals no stream's address.
  static uint64_t defaultStreamKey(unsigned Device, uint32_t Thread) {
    return uint64_t{Thread} << 32 | Device << 1 | 1;
  }
  Placement findOrAddStream(uint64_t Key, uint64_t Handle, unsigned Ordinal);
  GPUINSTR_SLOW_PATH void describeNewDevices(const Driver &Api);

  Catalog &Names;
  const uint64_t FixedEpoch = newEpoch();
  std::atomic<uint64_t> StreamEpoch{newEpoch()};
  std::atomic<bool> HasUndescribed{false};
  std::atomic<bool> HasOneDevice{false};
  std::atomic<bool> SharesDevice{false};

  std::mutex Lock;
  std::map<unsigned, format::DeviceRecord *> Devices;
  std::map<void *, format::ContextRecord *> Contexts;
  std::set<const format::DeviceRecord *> DevicesWithContext;
  std::unordered_map<uint64_t, Placement> Streams;
};

} // namespace gpuinstr::cuda

#endif
