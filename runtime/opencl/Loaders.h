// Gets the hooks into the path of every OpenCL call. A loader that has layers
// takes them as one. Otherwise they go into the drivers' own dispatch tables,
// to which every OpenCL object points.
#ifndef GPUINSTR_RUNTIME_OPENCL_LOADERS_H
#define GPUINSTR_RUNTIME_OPENCL_LOADERS_H

#include "core/Process.h"
#include "opencl/Library.h"

namespace gpuinstr::opencl {

/// Asks the loader to load opencl/Shim.cpp's library as it starts.
void requestLoaderNotice();

/// Call it for each device that is used. It says in the recording whether every
/// call is seen. If the loader gave no notice, it hooks the device's driver, so
/// that the later calls are seen.
void checkHooks(Process &Owner, const Library &Api, cl_device_id Device);

/// Records a gap if a loader may have started without gpuinstr, because the
/// program has replaced the variable that names it.
void noteUnhookedLoaders(Process &Owner);

} // namespace gpuinstr::opencl

#endif
