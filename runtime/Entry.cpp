// The runtime's start and end, and its exports other than the probes.
#include "Coverage.h"
#include "cuda/CudaBackend.h"
#include "cuda/KernelNames.h"
#include "fortran/Bindings.h"
#include "openacc/OpenAcc.h"
#include "opencl/Loaders.h"
#include "opencl/OpenCLBackend.h"
#include "python/Stacks.h"
#include "ranges/Ranges.h"

using namespace gpuinstr;

extern "C" __attribute__((visibility("default"), noinline)) void
gpuinstr_cuda_starting(); // NOLINT(readability-identifier-naming): a C name

namespace {

// The lowest priority that is not reserved: first to start and last to finish
// when the runtime is linked into the program.
__attribute__((constructor(101))) void onLoad() {
  shielded([] {
    Process::installHooks();
    if (gpuinstr_probes_off)
      return;
    python::findInterpreter();
    ranges::requestNvtx();
    ranges::requestKokkos();
    opencl::requestLoaderNotice();
    openacc::requestEvents();
    fortran::hookBindings();
    if (cuda::CudaBackend::mayUseCupti())
      cuda::CudaBackend::requestDriverNotice();
    if (currentRun().Options.Mode == format::Mode::Light)
      return;
    // The driver's notice comes too late for the call that starts the driver.
    if (const TimedApis &Apis = currentRun().Options.Apis;
        Apis.Runtime || Apis.Driver)
      gpuinstr_cuda_starting();
  });
}

__attribute__((destructor(101))) void onUnload() {
  shielded([] {
    if (Process *Self = Process::ifStarted()) {
      noteUnseenLibraries(*Self);
      fortran::noteLateBindings(*Self);
    }
    Process::finish();
  });
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the C ABI's names
extern "C" {

void gpuinstr_name_kernel(const void *host_function, const char *name) {
  if (!gpuinstr_probes_off)
    shielded([&] { cuda::registerKernel(host_function, name); });
}

int gpuinstr_opencl_query(unsigned query, void (*real)(), void *object,
                          unsigned name, gpuinstr_u64 size, void *value,
                          void *size_out) {
  auto *SizeOut = static_cast<size_t *>(size_out);
  std::optional<cl_int> Corrected;
  shielded([&] {
    if (Process *Self = Process::ifStarted())
      Corrected = Self->backend<opencl::OpenCLBackend>().correctQuery(
          query, real, true, object, name, size, value, SizeOut);
  });
  if (Corrected)
    return *Corrected;
  if (query == GPUINSTR_QUERY_QUEUE)
    return reinterpret_cast<decltype(&clGetCommandQueueInfo)>(real)(
        static_cast<cl_command_queue>(object), name, size, value, SizeOut);
  return reinterpret_cast<decltype(&clGetEventProfilingInfo)>(real)(
      static_cast<cl_event>(object), name, size, value, SizeOut);
}

int gpuinstr_opencl_owns(void (*function)(), const char *name) {
  bool Owns = false;
  shielded([&] {
    const opencl::Library *Api = opencl::Library::get();
    Owns = Api && Api->exports(reinterpret_cast<void *>(function), name);
  });
  return Owns;
}

/// Exported, so that the call below reaches the copy of the runtime that the
/// probes reach, where one is linked into the program.
void gpuinstr_cuda_starting() {
  shielded([] {
    if (Process *Self = Process::get())
      Self->backend<cuda::CudaBackend>().start(nullptr);
  });
}

/// The CUDA driver calls this as it starts: see requestDriverNotice.
__attribute__((visibility("default"))) int InitializeInjection() {
  // Without CUPTI no notice is needed, except to say that nothing was seen.
  if (cuda::CudaBackend::mayUseCupti() || currentRun().WasInjected)
    gpuinstr_cuda_starting();
  return 1;
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
