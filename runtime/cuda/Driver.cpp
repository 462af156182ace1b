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
  return Api;
}

int Driver::release() const {
  int Version = 0;
  return GetVersion && GetVersion(&Version) == 0 ? Version / 1000 : 0;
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

} // namespace gpuinstr::cuda
