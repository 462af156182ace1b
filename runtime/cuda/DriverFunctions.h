// Turns a list of F(name, ending) into members that point to the driver's
// functions of those names.
#ifndef GPUINSTR_RUNTIME_CUDA_DRIVERFUNCTIONS_H
#define GPUINSTR_RUNTIME_CUDA_DRIVERFUNCTIONS_H

#include "core/Os.h"

#include <cuda.h>

#define GPUINSTR_DECLARE_FROM_DRIVER(Name, Ending)                             \
  decltype(&cu##Name##Ending) Name = nullptr;
#define GPUINSTR_BIND_FROM_DRIVER(Name, Ending)                                \
  Whole &= os::bindSymbol(Library, "cu" #Name #Ending, Name);
#define GPUINSTR_DRIVER_FUNCTIONS(List)                                        \
  List(GPUINSTR_DECLARE_FROM_DRIVER) bool bindTo(void *Library) {              \
    bool Whole = true;                                                         \
    List(GPUINSTR_BIND_FROM_DRIVER) return Whole;                              \
  }

namespace gpuinstr::cuda {

/// Empty if the driver lacks any function of the list.
template <typename Api> std::optional<Api> loadFromDriver() {
  void *Library = os::findLoadedLibrary("libcuda.so.1");
  Api New;
  return Library && New.bindTo(Library) ? std::optional(New) : std::nullopt;
}

} // namespace gpuinstr::cuda

#endif
