// The driver's functions that issue no work, and yet matter to counters.
#ifndef GPUINSTR_RUNTIME_CUDA_COUNTERS_CALLEFFECTS_H
#define GPUINSTR_RUNTIME_CUDA_COUNTERS_CALLEFFECTS_H

#include "cuda/cupti/Library.h"

namespace gpuinstr::cuda {

enum class Effect : uint8_t {
  None,
  BeginsCapture,
  EndsCapture,
  MayEndContext,
  InstantiatesGraph,
  ChangesGraph,
  DestroysGraph,
  DestroysNode
};

/// How the parameters begin of the functions that instantiate a graph.
struct Instantiation {
  CUgraphExec *Made;
  CUgraph Original;
};
/// For a function that changes an instantiated graph, or launches it.
inline CUgraphExec graphIn(const CUpti_CallbackData &Data) {
  return *static_cast<const CUgraphExec *>(Data.functionParams);
}

/// Empty unless the callback tells of a module that has been loaded.
std::string_view loadedModule(CUpti_CallbackId Id,
                              const CUpti_ResourceData &Data);

class CallEffects {
public:
  /// Asks for the callbacks of those functions, and of modules and contexts.
  void enable(const Cupti &Tracing, CUpti_SubscriberHandle Subscriber);
  Effect operator[](CUpti_CallbackId Id) const { return ById[Id]; }

private:
  std::array<Effect, CallbackIdLimit> ById{};
};

} // namespace gpuinstr::cuda

#endif
