// Measures the highest rates of an OpenCL device.
#ifndef GPUINSTR_ANALYZER_CLI_PEAKKERNELS_H
#define GPUINSTR_ANALYZER_CLI_PEAKKERNELS_H

#include "cli/doctor/OpenCLDevices.h"
#include "contract/OpenCLPeaks.h"

namespace gpuinstr {

/// It takes a second or two. The caller is a short-lived process, so nothing is
/// released but the large buffers.
opencl::Peaks measurePeaks(OptionalLibrary &Loader, cl_device_id Device);

} // namespace gpuinstr

#endif
