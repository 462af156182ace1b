#include "cuda/Topology.h"

#include "gpuinstr/probe.h"

namespace gpuinstr::cuda {
namespace {

constexpr uint64_t LegacyHandle = 1;
constexpr uint64_t PerThreadHandle = 2;

/// Odd, so that it equals no stream's address.
uint64_t defaultStreamKey(unsigned Device, uint32_t Thread) {
  return uint64_t{Thread} << 32 | Device << 1 | 1;
}

} // namespace

format::DeviceRecord *Topology::device(unsigned Ordinal) {
  thread_local HandleCache<format::DeviceRecord *> Cache;
  return Cache.get(Ordinal, DeviceEpoch, [&] {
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

void Topology::describeDevices(const Driver &Api) {
  if (!HasUndescribed.load(std::memory_order_relaxed) || !Api.GetDeviceName ||
      !HasUndescribed.exchange(false))
    return;
  // The driver is called without the lock, which its callbacks take.
  std::unique_lock Guard(Lock);
  const auto Known = Devices;
  Guard.unlock();
  for (const auto &[Ordinal, Device] : Known) {
    std::array<char, 256> Name{};
    std::array<uint8_t, 16> Uuid{};
    const int Number = static_cast<int>(Ordinal);
    if (Api.GetDeviceName(Name.data(), Name.size() - 1, Number) != 0) {
      HasUndescribed = true;
      continue;
    }
    if (Api.GetDeviceUuid)
      Api.GetDeviceUuid(Uuid.data(), Number);
    const std::lock_guard Writing(Lock);
    if (Device) {
      Device->Uuid = Uuid;
      publish(Device->Name, Names.string(Name.data()));
    }
  }
}

Stream Topology::stream(uint64_t Handle, bool ZeroIsPerThread,
                        unsigned CurrentDevice, uint32_t Thread) {
  if (Handle == 0)
    Handle = ZeroIsPerThread ? PerThreadHandle : LegacyHandle;
  auto Role = format::StreamRole::Created;
  uint64_t Key = Handle;
  if (Handle == LegacyHandle) {
    Role = format::StreamRole::Default;
    Key = defaultStreamKey(CurrentDevice, 0);
  } else if (Handle == PerThreadHandle) {
    Role = format::StreamRole::ThreadDefault;
    Key = defaultStreamKey(CurrentDevice, Thread);
  }
  thread_local HandleCache<Stream> Cache;
  return Cache.get(Key, StreamEpoch,
                   [&] { return findOrAddStream(Key, Role, CurrentDevice); });
}

Stream Topology::findOrAddStream(uint64_t Key, format::StreamRole Role,
                                 unsigned Ordinal) {
  format::DeviceRecord *Device = device(Ordinal);
  const std::lock_guard Guard(Lock);
  const auto [Entry, IsNew] = Streams.try_emplace(Key);
  if (IsNew)
    Entry->second = {Names.newStream(Device ? Device->Id : 0, Role), Device};
  return Entry->second;
}

void Topology::forgetStream(uint64_t Handle) {
  const std::lock_guard Guard(Lock);
  if (Handle > PerThreadHandle && Streams.erase(Handle))
    StreamEpoch = newEpoch();
}

} // namespace gpuinstr::cuda
