// The source of CUDA device times.
#ifndef GPUINSTR_RUNTIME_CUDA_TRACER_H
#define GPUINSTR_RUNTIME_CUDA_TRACER_H

#include "core/Process.h"
#include "cuda/Waits.h"

namespace gpuinstr::cuda {

class Tracer {
public:
  virtual ~Tracer() = default;

  /// A probed call has returned.
  virtual void end(ThreadLog &Thread, Call &Open) = 0;
  /// A probed call is about to make or use a graph.
  virtual void prepareForGraphs() = 0;
  // As in Backend.
  virtual bool collect() = 0;
  virtual void giveUpWaiting() = 0;
};

/// The tracer lives as long as the process. Null, with the reason in Failure,
/// when there can be no device times. Toolkit is an include folder, or empty.
Tracer *startTracer(Process &Owner, Topology &Devices, const Driver &Api,
                    Waits &Marks, const std::string &Toolkit,
                    std::string &Failure);

} // namespace gpuinstr::cuda

#endif
