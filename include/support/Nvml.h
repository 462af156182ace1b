// The few functions of NVML, the driver's management library, that tell of a
// GPU's clocks and power. They are declared here because toolkits need not have
// NVML's header.
#ifndef GPUINSTR_SUPPORT_NVML_H
#define GPUINSTR_SUPPORT_NVML_H

#include <optional>
#include <string>
#include <string_view>

namespace gpuinstr {

/// Each function returns 0 on success.
struct Nvml {
  static constexpr const char *LibraryName = "libnvidia-ml.so.1";
  /// The reasons for a low clock: the power cap and the power brake; then the
  /// hardware's slowdown, and the two that are for heat alone.
  static constexpr unsigned long long ForPower = 0x4 | 0x80;
  static constexpr unsigned long long ForHeat = 0x8 | 0x20 | 0x40;
  static constexpr int MultiprocessorClock = 1;
  static constexpr int MemoryClock = 2;
  static constexpr int DieSensor = 0;

  int (*FindDevice)(const char *Uuid, void **Device) = nullptr;
  int (*GetReasons)(void *Device, unsigned long long *Reasons) = nullptr;
  int (*GetClock)(void *Device, int Which, unsigned *MHz) = nullptr;
  int (*GetPower)(void *Device, unsigned *Milliwatts) = nullptr;
  int (*GetPowerLimit)(void *Device, unsigned *Milliwatts) = nullptr;
  int (*GetTemperature)(void *Device, int Which, unsigned *Celsius) = nullptr;

  /// Find gives the address of one of the library's functions, or null.
  template <typename LookUp> static std::optional<Nvml> start(LookUp Find) {
    const auto Bind = [&](const char *Name, auto &Into) {
      Into = reinterpret_cast<std::decay_t<decltype(Into)>>(Find(Name));
      return Into != nullptr;
    };
    Nvml Api;
    int (*Start)() = nullptr;
    if (Bind("nvmlInit_v2", Start) &&
        Bind("nvmlDeviceGetHandleByUUID", Api.FindDevice) &&
        Bind("nvmlDeviceGetCurrentClocksEventReasons", Api.GetReasons) &&
        Bind("nvmlDeviceGetClockInfo", Api.GetClock) &&
        Bind("nvmlDeviceGetPowerUsage", Api.GetPower) &&
        Bind("nvmlDeviceGetEnforcedPowerLimit", Api.GetPowerLimit) &&
        Bind("nvmlDeviceGetTemperature", Api.GetTemperature) && Start() == 0)
      return Api;
    return std::nullopt;
  }

  /// Takes a UUID as 32 hex digits. Null if NVML does not know the device.
  void *device(std::string_view Digits) const {
    std::string Uuid = "GPU";
    for (size_t At = 0; At < Digits.size(); ++At) {
      if (At == 0 || (At >= 8 && At <= 20 && At % 4 == 0))
        Uuid += '-';
      Uuid += Digits[At];
    }
    void *Found = nullptr;
    return FindDevice(Uuid.c_str(), &Found) == 0 ? Found : nullptr;
  }
};

} // namespace gpuinstr

#endif
