#include "opencl/Library.h"

#include <atomic>
#include <memory>

namespace gpuinstr::opencl {

const Library *Library::get() {
  // No lock is held across the loader, which may be running a constructor that
  // has hit a probe on another thread.
  static std::atomic<const Library *> Loaded{nullptr};
  static std::atomic<bool> Missing{false};
  if (Loaded || Missing)
    return Loaded;
  // A plug-in's loader is not in the global scope. If this finds none, the
  // program links an implementation directly, and the global scope has it.
  void *Loader = os::findLoadedLibrary("libOpenCL.so.1");
  auto Api = std::make_unique<Library>();
  bool Whole = true;
#define GPUINSTR_BIND(Name)                                                    \
  Whole &= os::bindSymbol(Loader, "cl" #Name, Api->Name);
  GPUINSTR_OPENCL_FUNCTIONS(GPUINSTR_BIND)
#undef GPUINSTR_BIND
  os::bindSymbol(Loader, "clCreateCommandQueueWithProperties",
                 Api->CreateQueue);
  const Library *None = nullptr;
  if (!Whole)
    Missing = true;
  else if (Loaded.compare_exchange_strong(None, Api.get()))
    return Api.release();
  return Loaded;
}

} // namespace gpuinstr::opencl
