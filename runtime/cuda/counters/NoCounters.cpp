// Built in place of the rest of this folder where CUPTI's headers are too old.
#include "cuda/counters/CounterSession.h"

namespace gpuinstr::cuda {

CounterSession *startCounters(const CounterSurroundings &Given) {
  warnOfNoCounters(Given.Owner,
                   "gpuinstr was built with the headers of a CUPTI "
                   "before CUDA 12.6's; build it again with newer ones");
  return nullptr;
}

} // namespace gpuinstr::cuda
