// The few driver functions that the probes use. None initialises CUDA, waits,
// or touches the runtime API's last error. Declared here, so that calls are
// counted even by a build made without the CUDA Toolkit.
#ifndef GPUINSTR_RUNTIME_CUDA_DRIVER_H
#define GPUINSTR_RUNTIME_CUDA_DRIVER_H

#include "core/Os.h"

namespace gpuinstr::cuda {

/// Each returns 0 on success, and is null where the driver lacks it.
struct Driver {
  int (*GetVersion)(int *Version) = nullptr;
  int (*GetCurrentDevice)(int *Ordinal) = nullptr;
  int (*GetDeviceName)(char *Name, int Capacity, int Ordinal) = nullptr;
  int (*GetDeviceUuid)(void *Uuid, int Ordinal) = nullptr;
  int (*GetFunctionName)(const char **Name, void *Function) = nullptr;
  int (*GetKernelName)(const char **Name, void *Kernel) = nullptr;

  static Driver load() {
    Driver Api;
    void *Library = os::openLibrary("libcuda.so.1");
    if (!Library)
      return Api;
    os::bindSymbol(Library, "cuDriverGetVersion", Api.GetVersion);
    os::bindSymbol(Library, "cuCtxGetDevice", Api.GetCurrentDevice);
    os::bindSymbol(Library, "cuDeviceGetName", Api.GetDeviceName);
    os::bindSymbol(Library, "cuDeviceGetUuid_v2", Api.GetDeviceUuid);
    os::bindSymbol(Library, "cuFuncGetName", Api.GetFunctionName);
    os::bindSymbol(Library, "cuKernelGetName", Api.GetKernelName);
    return Api;
  }

  /// 13 for CUDA 13.x; 0 with no driver.
  int release() const {
    int Version = 0;
    return GetVersion && GetVersion(&Version) == 0 ? Version / 1000 : 0;
  }

  /// The runtime API uses device 0 on a thread that has no context yet.
  unsigned currentDevice() const {
    int Ordinal = 0;
    return GetCurrentDevice && GetCurrentDevice(&Ordinal) == 0 ? Ordinal : 0;
  }

  /// cuLaunchKernel takes either kind of handle.
  const char *kernelName(void *Handle) const {
    const char *Name = nullptr;
    for (const auto Get : {GetFunctionName, GetKernelName})
      if (Handle && Get && Get(&Name, Handle) == 0)
        return Name;
    return nullptr;
  }
};

} // namespace gpuinstr::cuda

#endif
