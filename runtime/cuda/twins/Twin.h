// Finds a kernel's twin, and judges whether it can take a launch's place.
#ifndef GPUINSTR_RUNTIME_CUDA_TWINS_TWIN_H
#define GPUINSTR_RUNTIME_CUDA_TWINS_TWIN_H

#include "cuda/cupti/TracedFunctions.h"
#include "cuda/twins/Manifests.h"
#include "cuda/twins/TwinApi.h"

#include <atomic>

namespace gpuinstr::cuda {

struct Twin {
  /// Null if the original must run.
  CUfunction Function = nullptr;
  const twins::Manifest *About = nullptr;
  /// Why it must; empty for a kernel that was built without probes.
  std::string Refusal = {};
};

/// The twin is ready for this launch, in the current context. MayKernelWait is
/// whether earlier work might be waiting for the program; loading a module
/// resets it.
Twin findTwin(const TwinApi &Api, Manifests &Known, const char *Kernel,
              const LaunchRequest &Launch,
              const std::atomic<bool> &MayKernelWait);

} // namespace gpuinstr::cuda

#endif
