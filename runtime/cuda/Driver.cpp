#include "cuda/Driver.h"

namespace gpuinstr::cuda {

Driver Driver::load() {
  Driver Api;
  void *Library = os::openLibrary("libcuda.so.1");
  if (!Library)
    return Api;
  os::bindSymbol(Library, "cuDriverGetVersion", Api.GetVersion);
  os::bindSymbol(Library, "cuDeviceGetCount", Api.GetDeviceCount);
  os::bindSymbol(Library, "cuCtxGetDevice", Api.GetCurrentDevice);
  os::bindSymbol(Library, "cuCtxGetCurrent", Api.GetCurrentContext);
  os::bindSymbol(Library, "cuCtxGetId", Api.GetContextId);
  os::bindSymbol(Library, "cuDeviceGetName", Api.GetDeviceName);
  os::bindSymbol(Library, "cuDeviceGetUuid_v2", Api.GetDeviceUuid);
  os::bindSymbol(Library, "cuDeviceGetAttribute", Api.GetDeviceAttribute);
  os::bindSymbol(Library, "cuFuncGetAttribute", Api.GetFunctionAttribute);
  os::bindSymbol(Library, "cuKernelGetAttribute", Api.GetKernelAttribute);
  os::bindSymbol(Library, "cuFuncGetName", Api.GetFunctionName);
  os::bindSymbol(Library, "cuKernelGetName", Api.GetKernelName);
  os::bindSymbol(Library, "cuStreamIsCapturing", Api.GetCaptureStatus);
  os::bindSymbol(Library, "cuThreadExchangeStreamCaptureMode",
                 Api.ExchangeCaptureMode);
  os::bindSymbol(Library, "cuStreamQuery", Api.QueryStream);
  os::bindSymbol(Library, "cuEventCreate", Api.CreateEvent);
  os::bindSymbol(Library, "cuEventRecord", Api.RecordEvent);
  os::bindSymbol(Library, "cuEventQuery", Api.QueryEvent);
  os::bindSymbol(Library, "cuEventElapsedTime", Api.GetElapsedMs);
  // Every real driver has these. A test's mock of the library may have a few.
  const bool IsWhole = Api.GetVersion && Api.GetDeviceCount &&
                       Api.GetDeviceName && Api.GetDeviceAttribute &&
                       Api.GetFunctionAttribute && Api.ExchangeCaptureMode &&
                       Api.QueryStream && Api.CreateEvent && Api.RecordEvent &&
                       Api.QueryEvent && Api.GetElapsedMs;
  return IsWhole ? Api : Driver();
}

int Driver::release() const {
  int Version = 0;
  return GetVersion && GetVersion(&Version) == 0 ? Version : 0;
}

unsigned Driver::currentDevice() const {
  int Ordinal = 0;
  return GetCurrentDevice && GetCurrentDevice(&Ordinal) == 0 ? Ordinal : 0;
}

void *Driver::currentContext() const {
  void *Context = nullptr;
  return GetCurrentContext && GetCurrentContext(&Context) == 0 ? Context
                                                               : nullptr;
}

const char *Driver::kernelName(void *Handle) const {
  const char *Name = nullptr;
  for (const auto Get : {GetFunctionName, GetKernelName})
    if (Handle && Get && Get(&Name, Handle) == 0)
      return Name;
  return nullptr;
}

uint32_t Driver::kernelAttribute(void *Handle, KernelAttribute Which) const {
  const int Number = static_cast<int>(Which);
  const int Ordinal = static_cast<int>(currentDevice());
  int Value = 0;
  const bool IsKnown =
      Handle && (GetFunctionAttribute(&Value, Number, Handle) == 0 ||
                 (GetKernelAttribute &&
                  GetKernelAttribute(&Value, Number, Handle, Ordinal) == 0));
  return IsKnown ? Value : format::UnknownCount;
}

format::DeviceLimitsRecord Driver::limitsOf(int Ordinal) const {
  // Of CUdevice_attribute.
  enum Attribute : uint8_t {
    WarpSize = 10,
    ClockKHz = 13,
    Multiprocessors = 16,
    Integrated = 18,
    PciBus = 33,
    PciDevice = 34,
    MemoryClockKHz = 36,
    MemoryBusBits = 37,
    ThreadsPerUnit = 39,
    PciDomain = 50,
    Major = 75,
    Minor = 76,
    SharedPerUnit = 81,
    RegistersPerUnit = 82,
    BlocksPerUnit = 106,
    ReservedShared = 111,
  };
  const auto Get = [&](Attribute Which) -> uint32_t {
    int Value = 0;
    return GetDeviceAttribute(&Value, Which, Ordinal) == 0 ? Value : 0;
  };
  format::DeviceLimitsRecord Limits{};
  Limits.Flags =
      format::IsGpu | (Get(Integrated) ? format::SharesHostMemory : 0);
  Limits.Architecture = Get(Major) * 10 + Get(Minor);
  Limits.Units = Get(Multiprocessors);
  Limits.WarpSize = Get(WarpSize);
  Limits.ThreadsPerUnit = Get(ThreadsPerUnit);
  Limits.BlocksPerUnit = Get(BlocksPerUnit);
  Limits.RegistersPerUnit = Get(RegistersPerUnit);
  Limits.SharedBytesPerUnit = Get(SharedPerUnit);
  Limits.ReservedSharedBytesPerBlock = Get(ReservedShared);
  Limits.ClockKHz = Get(ClockKHz);
  // Two transfers a cycle.
  Limits.MemoryBytesPerSecond =
      uint64_t{2000} * Get(MemoryClockKHz) * Get(MemoryBusBits) / 8;
  Limits.LinkBytesPerSecond =
      os::linkBytesPerSecond(Get(PciDomain), Get(PciBus), Get(PciDevice));
  return Limits;
}

} // namespace gpuinstr::cuda
