#include "cuda/counters/ClockWatch.h"

#include "core/Os.h"

namespace gpuinstr::cuda {
namespace {

std::string hexDigits(const std::array<uint8_t, 16> &Uuid) {
  constexpr std::string_view Digits = "0123456789abcdef";
  std::string Text;
  for (const uint8_t Byte : Uuid)
    Text += {Digits[Byte >> 4], Digits[Byte & 15]};
  return Text;
}

} // namespace

void ClockWatch::watch(const format::DeviceRecord &Device) {
  const std::lock_guard Guard(Lock);
  // A device has its UUID once it has its name.
  if (!Device.Name || Devices.count(Device.Id))
    return;
  Watched &New = Devices[Device.Id];
  if (void *Library = Api ? nullptr : os::openLibrary(Nvml::LibraryName))
    Api = Nvml::start(
        [&](const char *Name) { return os::findSymbol(Library, Name); });
  New.Handle = Api ? Api->device(hexDigits(Device.Uuid)) : nullptr;
  if (New.Handle)
    New.Record = Names.define(format::ClocksRecord{0, Device.Id, 0, 0, 0});
}

void ClockWatch::sample() {
  const std::lock_guard Guard(Lock);
  const uint64_t Now = os::monotonicNs();
  const uint64_t Ns = LastSampleNs ? Now - LastSampleNs : 0;
  LastSampleNs = Now;
  for (const auto &[Id, Own] : Devices) {
    unsigned long long Reasons = 0;
    unsigned MHz = 0;
    if (!Own.Record || Api->GetReasons(Own.Handle, &Reasons) ||
        !(Reasons & (Nvml::ForPower | Nvml::ForHeat)) ||
        Api->GetClock(Own.Handle, Nvml::MultiprocessorClock, &MHz))
      continue;
    (Reasons & Nvml::ForPower ? Own.Record->PowerLimitedNs
                              : Own.Record->HeatLimitedNs) += Ns;
    Own.Record->LimitedCycles += Ns * MHz / 1000;
  }
}

} // namespace gpuinstr::cuda
