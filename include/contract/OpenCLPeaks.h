// How the runtime asks `gpuinstr peaks` for the rates of an OpenCL device.
#ifndef GPUINSTR_CONTRACT_OPENCLPEAKS_H
#define GPUINSTR_CONTRACT_OPENCLPEAKS_H

#include <cstdint>
#include <string>

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif
#include <CL/cl.h>

namespace gpuinstr::opencl {

/// With it, the command reads a device's identity and prints its Peaks, both in
/// the form of contract/Wire.h.
constexpr const char *PeaksOption = "--for-runtime";

/// Each is 0 if it could not be measured.
struct Peaks {
  uint64_t MemoryBytesPerSecond;
  uint64_t SingleFlopsPerSecond;
  uint64_t DoubleFlopsPerSecond;
};

/// Equal for devices of one model, size and driver.
inline std::string identityOf(cl_device_id Device,
                              decltype(&clGetDeviceInfo) GetInfo) {
  std::string Identity;
  for (const cl_device_info Name :
       {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION}) {
    std::string Text(1024, '\0');
    GetInfo(Device, Name, Text.size() - 1, Text.data(), nullptr);
    Identity += Text.substr(0, Text.find('\0')) + '\n';
  }
  cl_uint Units = 0;
  GetInfo(Device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof Units, &Units, nullptr);
  return Identity + std::to_string(Units);
}

} // namespace gpuinstr::opencl

#endif
