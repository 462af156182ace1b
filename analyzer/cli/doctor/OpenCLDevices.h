// Lists the OpenCL devices of this machine.
#ifndef GPUINSTR_ANALYZER_CLI_DOCTOR_OPENCLDEVICES_H
#define GPUINSTR_ANALYZER_CLI_DOCTOR_OPENCLDEVICES_H

#include "cli/doctor/Checks.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

namespace gpuinstr {

constexpr const char *OpenCLLoader = "libOpenCL.so.1";

struct OpenCLDevice {
  cl_device_id Handle;
  /// The platform's index and the device's, as "1.0".
  std::string Number;
  /// The platform's name and the device's.
  std::string Name;
};

std::vector<OpenCLDevice> listOpenCLDevices(OptionalLibrary &Loader);

} // namespace gpuinstr

#endif
