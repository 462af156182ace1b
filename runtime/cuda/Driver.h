// The few driver functions that the probes use. None initialises CUDA, waits,
// or touches the runtime API's last error. Declared here, so that calls are
// counted even by a build made without the CUDA Toolkit.
#ifndef GPUINSTR_RUNTIME_CUDA_DRIVER_H
#define GPUINSTR_RUNTIME_CUDA_DRIVER_H

#include "contract/RecordingLayout.h"
#include "contract/probe.h"
#include "core/Os.h"

namespace gpuinstr::cuda {

constexpr uint64_t LegacyStream = 1;
constexpr uint64_t PerThreadStream = 2;
constexpr int NotReady = 600;

/// The probe's stream, with 0 resolved as its unit was compiled.
inline uint64_t streamOf(const gpuinstr_probe &Probe) {
  if (Probe.stream)
    return Probe.stream;
  return Probe.flags & GPUINSTR_PER_THREAD_STREAM ? PerThreadStream
                                                  : LegacyStream;
}

/// The errors after which every call in the context fails: a contained fault,
/// an illegal address or instruction, a time-out, a failed assertion, a trap,
/// leaked tensor memory, an end that MPS ordered, another device's fault.
inline bool isFatal(int64_t Status) {
  return Status == 226 || Status == 700 || Status == 702 || Status == 710 ||
         (Status >= 714 && Status <= 719) || Status == 721 || Status == 810 ||
         Status == 911;
}

enum class KernelAttribute : uint8_t {
  StaticSharedBytes = 1,
  LocalBytes = 3,
  Registers = 4,
};

/// Each returns 0 on success, and is null where the driver lacks it.
struct Driver {
  int (*GetVersion)(int *Version) = nullptr;
  int (*GetDeviceCount)(int *Count) = nullptr;
  int (*GetCurrentDevice)(int *Ordinal) = nullptr;
  int (*GetCurrentContext)(void **Context) = nullptr;
  int (*GetContextId)(void *Context, unsigned long long *Id) = nullptr;
  int (*GetDeviceName)(char *Name, int Capacity, int Ordinal) = nullptr;
  int (*GetDeviceUuid)(void *Uuid, int Ordinal) = nullptr;
  int (*GetDeviceAttribute)(int *Value, int Which, int Ordinal) = nullptr;
  int (*GetFunctionAttribute)(int *Value, int Which, void *Function) = nullptr;
  int (*GetKernelAttribute)(int *Value, int Which, void *Kernel,
                            int Ordinal) = nullptr;
  int (*GetFunctionName)(const char **Name, void *Function) = nullptr;
  int (*GetKernelName)(const char **Name, void *Kernel) = nullptr;
  int (*GetCaptureStatus)(uint64_t Stream, int *Status) = nullptr;
  int (*ExchangeCaptureMode)(int *Mode) = nullptr;
  int (*QueryStream)(uint64_t Stream) = nullptr;
  int (*CreateEvent)(void **Event, unsigned Flags) = nullptr;
  int (*RecordEvent)(void *Event, uint64_t Stream) = nullptr;
  int (*QueryEvent)(void *Event) = nullptr;
  int (*GetElapsedMs)(float *Ms, void *Start, void *End) = nullptr;

  static Driver load();

  /// 13010 for CUDA 13.1; 0 with no driver.
  int release() const;
  /// The runtime API uses device 0 on a thread that has no context yet.
  unsigned currentDevice() const;
  void *currentContext() const;
  /// cuLaunchKernel takes either kind of handle.
  GPUINSTR_SIDE_PATH const char *kernelName(void *Handle) const;
  uint32_t kernelAttribute(void *Handle, KernelAttribute Which) const;
  format::DeviceLimitsRecord limitsOf(int Ordinal) const;

  /// Empty if the driver cannot say.
  std::optional<bool> isCapturing(uint64_t Stream) const {
    int Status = 0;
    if (!GetCaptureStatus || GetCaptureStatus(Stream, &Status) != 0)
      return std::nullopt;
    return Status != 0;
  }
};

/// While one lives, this thread's queries cannot break anybody's capture.
class RelaxedCapture {
public:
  explicit RelaxedCapture(const Driver &Api) : Api(Api) {
    Api.ExchangeCaptureMode(&Mode);
  }
  ~RelaxedCapture() { Api.ExchangeCaptureMode(&Mode); }
  RelaxedCapture(const RelaxedCapture &) = delete;
  RelaxedCapture &operator=(const RelaxedCapture &) = delete;

private:
  static constexpr int Relaxed = 2;
  const Driver &Api;
  int Mode = Relaxed;
};

} // namespace gpuinstr::cuda

#endif
