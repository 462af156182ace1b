#include "cli/doctor/OpenCLDevices.h"

namespace gpuinstr {
namespace {

template <typename Handle>
std::string nameOf(OptionalLibrary &Loader, const char *Query, Handle Object,
                   cl_uint Field) {
  std::array<char, 512> Name{};
  Loader.call(Query, Object, Field, Name.size() - 1,
              static_cast<void *>(Name.data()), static_cast<size_t *>(nullptr));
  return Name.data();
}

} // namespace

std::vector<OpenCLDevice> listOpenCLDevices(OptionalLibrary &Loader) {
  constexpr cl_uint Most = 32;
  std::vector<OpenCLDevice> All;
  std::array<cl_platform_id, Most> Platforms{};
  cl_uint PlatformCount = 0;
  Loader.call("clGetPlatformIDs", Most, Platforms.data(), &PlatformCount);
  for (cl_uint P = 0; P < std::min(PlatformCount, Most); ++P) {
    std::array<cl_device_id, Most> Devices{};
    cl_uint DeviceCount = 0;
    Loader.call("clGetDeviceIDs", Platforms[P],
                cl_device_type{CL_DEVICE_TYPE_ALL}, Most, Devices.data(),
                &DeviceCount);
    for (cl_uint D = 0; D < std::min(DeviceCount, Most); ++D)
      All.push_back(
          {Devices[D], std::to_string(P) + "." + std::to_string(D),
           nameOf(Loader, "clGetPlatformInfo", Platforms[P], CL_PLATFORM_NAME) +
               ": " +
               nameOf(Loader, "clGetDeviceInfo", Devices[D], CL_DEVICE_NAME)});
  }
  return All;
}

CheckResults checkOpenCL() {
  OptionalLibrary Loader(OpenCLLoader);
  if (!Loader.isLoaded())
    return {
        {false, "OpenCL", "no libOpenCL.so.1",
         "install ocl-icd-opencl-dev, and a driver such as pocl-opencl-icd"}};
  CheckResults List;
  for (const OpenCLDevice &Device : listOpenCLDevices(Loader))
    List.push_back({true, "OpenCL " + Device.Number, Device.Name});
  if (List.empty())
    return {
        {false, "OpenCL", "the loader finds no device",
         "install your GPU's OpenCL driver, or pocl-opencl-icd for the CPU"}};
  return List;
}

} // namespace gpuinstr
