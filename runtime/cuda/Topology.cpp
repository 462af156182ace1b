#include "cuda/Topology.h"

namespace gpuinstr::cuda {

format::DeviceRecord *Topology::device(unsigned Ordinal) {
  thread_local HandleCache<format::DeviceRecord *> Cache;
  return Cache.get(Ordinal, FixedEpoch, [&] {
    const std::lock_guard Guard(Lock);
    format::DeviceRecord *&Device = Devices[Ordinal];
    if (!Device) {
      Device = Names.define(
          format::DeviceRecord{0, GPUINSTR_BACKEND_CUDA, Ordinal, 0, {}, 0, 0});
      HasUndescribed = true;
    }
    return Device;
  });
}

void Topology::describeNewDevices(const Driver &Api) {
  if (!Api.GetDeviceName || !HasUndescribed.exchange(false))
    return;
  if (int Count = 0; Api.GetDeviceCount(&Count) == 0)
    HasOneDevice = Count == 1;
  // The driver is called without the lock, which its callbacks take.
  std::unique_lock Guard(Lock);
  const auto Known = Devices;
  Guard.unlock();
  for (const auto &[Ordinal, Device] : Known) {
    if (!Device || current(Device->Name))
      continue;
    std::array<char, 256> Name{};
    std::array<uint8_t, 16> Uuid{};
    const int Number = static_cast<int>(Ordinal);
    if (Api.GetDeviceName(Name.data(), Name.size() - 1, Number) != 0) {
      HasUndescribed = true;
      continue;
    }
    if (Api.GetDeviceUuid)
      Api.GetDeviceUuid(Uuid.data(), Number);
    format::DeviceLimitsRecord Limits = Api.limitsOf(Number);
    Limits.Device = Device->Id;
    Names.define(Limits);
    const std::lock_guard Writing(Lock);
    Device->Uuid = Uuid;
    publish(Device->Name, Names.string(Name.data()));
  }
}

format::ContextRecord *Topology::context(void *Handle,
                                         const format::DeviceRecord *On) {
  thread_local HandleCache<format::ContextRecord *> Cache;
  return Cache.get(reinterpret_cast<uintptr_t>(Handle), FixedEpoch, [&] {
    const std::lock_guard Guard(Lock);
    format::ContextRecord *&Context = Contexts[Handle];
    if (!Context && Handle) {
      Context = Names.define(format::ContextRecord{});
      if (On && !DevicesWithContext.insert(On).second)
        SharesDevice = true;
    }
    return Context;
  });
}

Placement Topology::findOrAddStream(uint64_t Key, uint64_t Handle,
                                    unsigned Ordinal) {
  const auto Role = Handle == LegacyStream ? format::StreamRole::Default
                    : Handle == PerThreadStream
                        ? format::StreamRole::ThreadDefault
                        : format::StreamRole::Created;
  format::DeviceRecord *Device = device(Ordinal);
  const std::lock_guard Guard(Lock);
  const auto [Entry, IsNew] = Streams.try_emplace(Key);
  if (IsNew)
    Entry->second = {Names.newStream(Device ? Device->Id : 0, Role), Device};
  return Entry->second;
}

void Topology::forgetStream(uint64_t Handle) {
  const std::lock_guard Guard(Lock);
  if (Handle > PerThreadStream && Streams.erase(Handle)) {
    StreamEpoch = newEpoch();
    Shortcuts::forgetAll();
  }
}

} // namespace gpuinstr::cuda
