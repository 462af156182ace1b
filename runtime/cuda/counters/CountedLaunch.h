#ifndef GPUINSTR_RUNTIME_CUDA_COUNTERS_COUNTEDLAUNCH_H
#define GPUINSTR_RUNTIME_CUDA_COUNTERS_COUNTEDLAUNCH_H

#include "core/WorkLog.h"
#include "cuda/Driver.h"
#include "cuda/cupti/TracedFunctions.h"

namespace gpuinstr::cuda {

/// Fills in what CUPTI's record of the launch would have told.
inline void describeCounted(const char *Kernel, const LaunchRequest &Asked,
                            const Driver &DriverApi, Catalog &Names,
                            Work &Done) {
  const auto Get = [&](KernelAttribute Which) {
    return DriverApi.kernelAttribute(Asked.Kernel, Which);
  };
  Done.Name = Names.string(Kernel);
  Done.Flags = format::Profiled;
  Done.Shape = format::ShapeRecord{0,
                                   0,
                                   Asked.Grid,
                                   Asked.Block,
                                   Get(KernelAttribute::Registers),
                                   Get(KernelAttribute::StaticSharedBytes),
                                   Asked.DynamicSharedBytes,
                                   Get(KernelAttribute::LocalBytes)};
}

} // namespace gpuinstr::cuda

#endif
