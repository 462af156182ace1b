// The runtime's exports: each finds the process, thread and back end, and
// leaves the work to them.
#include "cuda/CudaBackend.h"
#include "cuda/KernelNames.h"
#include "opencl/OpenCLBackend.h"
#include "ranges/Ranges.h"

using namespace gpuinstr;

extern "C" __attribute__((visibility("default"), noinline)) void
gpuinstr_cuda_starting(); // NOLINT(readability-identifier-naming): a C name

namespace {

Backend *backendOf(Process &Self, const gpuinstr_probe &Probe) {
  switch (Probe.backend) {
  case GPUINSTR_BACKEND_CUDA:
    return &Self.backend<cuda::CudaBackend>();
  case GPUINSTR_BACKEND_OPENCL:
    return &Self.backend<opencl::OpenCLBackend>();
  default:
    return nullptr;
  }
}

const os::FrameRecord &frameAt(const void *Frame) {
  return *static_cast<const os::FrameRecord *>(Frame);
}

/// Finds where the call comes from. A stub's is the <<<>>> that is open.
const char *locate(const gpuinstr_probe &Probe, ThreadLog &Thread,
                   CallPath &Path) {
  if (Probe.site) {
    walkFrames(frameAt(Probe.frame), Thread.stack(), Path);
    return Probe.site;
  }
  if (OpenLaunch *Launch = Thread.launches().innermostUnclaimed()) {
    Launch->Claimed = true;
    walkFrames(Launch->Origin, Thread.stack(), Path);
    return Launch->Site;
  }
  unwindFrames(Path);
  return "0000000000000000\0A<<<>>>\0";
}

/// A <<<>>> whose stub has no probe, and which no tracer saw reach the driver.
void countUnseenLaunch(ThreadLog &Thread, const OpenLaunch &Launch,
                       int Status) {
  gpuinstr_probe Probe{};
  Probe.status = Status;
  Probe.kind = GPUINSTR_KIND_KERNEL;
  Probe.frame = __builtin_frame_address(0);
  Call *Open = Thread.open(Probe);
  if (!Open)
    return;
  CallPath Path;
  walkFrames(Launch.Origin, Thread.stack(), Path);
  Thread.count(*Open, Launch.Site, Path);
  Open->EndNs = Open->StartNs;
  Thread.close(*Open);
}

// The lowest priority that is not reserved: first to start and last to finish
// when the runtime is linked into the program.
__attribute__((constructor(101))) void onLoad() {
  shielded([] {
    Process::installHooks();
    if (gpuinstr_probes_off)
      return;
    cuda::CudaBackend::requestDriverNotice();
    ranges::requestNvtx();
    // The driver's notice comes too late for the call that starts the driver.
    if (const TimedApis &Apis = currentRun().Options.Apis;
        Apis.Runtime || Apis.Driver)
      gpuinstr_cuda_starting();
  });
}

__attribute__((destructor(101))) void onUnload() { shielded(Process::finish); }

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the C ABI's names
extern "C" {

void gpuinstr_probe_begin(gpuinstr_probe *probe) {
  withThread([probe](Process &Self, ThreadLog &Thread) {
    Call *Open = Thread.open(*probe);
    if (!Open)
      return;
    if (Backend *Api = backendOf(Self, *probe))
      Api->begin(Thread, *Open);
    Self.memory().begin(*Open);
    if (probe->flags & GPUINSTR_BOOKKEEPING)
      return;
    CallPath Path;
    const char *Site = locate(*probe, Thread, Path);
    Thread.count(*Open, Site, Path);
  });
}

void gpuinstr_probe_end(gpuinstr_probe *probe) {
  if (!probe->token)
    return;
  const uint64_t Now = os::monotonicNs();
  withThread([&](Process &Self, ThreadLog &Thread) {
    Call *Open = Thread.find(*probe);
    if (!Open)
      return;
    Open->EndNs = Now;
    if (Backend *Api = backendOf(Self, *probe))
      Api->end(Thread, *Open);
    Self.memory().end(*Open);
    Thread.close(*Open);
  });
}

gpuinstr_u64 gpuinstr_launch_open(const char *site, void *frame,
                                  const char *toolkit) {
  gpuinstr_u64 Token = 0;
  withThread([&](Process &Self, ThreadLog &Thread) {
    Self.backend<cuda::CudaBackend>().start(toolkit);
    Token = Thread.launches().open({0, site, frameAt(frame)});
  });
  return Token;
}

void gpuinstr_launch_close(gpuinstr_u64 token, int (*peek_at_last_error)()) {
  if (!token)
    return;
  withThread([&](Process &, ThreadLog &Thread) {
    const std::optional<OpenLaunch> Launch = Thread.launches().close(token);
    // An argument that throws abandons the launch.
    if (Launch && !Launch->Claimed && !Launch->CountedElsewhere &&
        !os::programIsUnwinding())
      countUnseenLaunch(Thread, *Launch, peek_at_last_error());
  });
}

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
          query, real, object, name, size, value, SizeOut);
  });
  if (Corrected)
    return *Corrected;
  if (query == GPUINSTR_QUERY_QUEUE)
    return reinterpret_cast<decltype(&clGetCommandQueueInfo)>(real)(
        static_cast<cl_command_queue>(object), name, size, value, SizeOut);
  return reinterpret_cast<decltype(&clGetEventProfilingInfo)>(real)(
      static_cast<cl_event>(object), name, size, value, SizeOut);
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
  gpuinstr_cuda_starting();
  return 1;
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
