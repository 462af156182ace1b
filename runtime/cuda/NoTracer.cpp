// Built in place of cupti/ where CUPTI's headers are missing.
#include "cuda/Tracer.h"

namespace gpuinstr::cuda {

Tracer *startTracer(Process &, Topology &, const Driver &, Waits &,
                    const std::string &, std::string &Failure) {
  Failure = "gpuinstr was built without CUPTI's headers; install the CUDA "
            "Toolkit and build it again";
  return nullptr;
}

} // namespace gpuinstr::cuda
