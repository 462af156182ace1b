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

/// Calls Use with the back end as its own type, which spares a virtual call.
template <typename Action>
void withBackend(Process &Self, const gpuinstr_probe &Probe, Action Use) {
  if (Probe.backend == GPUINSTR_BACKEND_CUDA)
    Use(Self.backend<cuda::CudaBackend>());
  else if (Probe.backend == GPUINSTR_BACKEND_OPENCL)
    Use(Self.backend<opencl::OpenCLBackend>());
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

void endCall(Process &Self, ThreadLog &Thread, Call &Open) {
  withBackend(Self, *Open.Probe, [&](auto &Api) { Api.end(Thread, Open); });
  Self.memory().end(Open);
  Thread.close(Open);
}

/// A <<<>>> whose stub has no probe, and which no tracer saw reach the driver.
void countUnseenLaunch(Process &Self, ThreadLog &Thread,
                       const OpenLaunch &Launch, int Status) {
  gpuinstr_probe Probe{};
  Probe.status = Status;
  Probe.backend = GPUINSTR_BACKEND_CUDA;
  Probe.kind = GPUINSTR_KIND_KERNEL;
  Probe.frame = __builtin_frame_address(0);
  Call *Open = Thread.open(Probe);
  if (!Open)
    return;
  CallPath Path;
  walkFrames(Launch.Origin, Thread.stack(), Path);
  Thread.count(*Open, Launch.Site, Path);
  // It is over, so its host time is unknown.
  Open->HostWeight = 0;
  Thread.startClock(*Open);
  endCall(Self, Thread, *Open);
}

GPUINSTR_SIDE_PATH void closeUnseenLaunch(const OpenLaunch &Launch,
                                          int (*PeekAtLastError)()) {
  withThread([&](Process &Self, ThreadLog &Thread) {
    // An argument that throws abandons the launch.
    if (!os::programIsUnwinding())
      countUnseenLaunch(Self, Thread, Launch, PeekAtLastError());
  });
}

GPUINSTR_SLOW_PATH ThreadLog *prepareForLaunches(const char *Toolkit) {
  ThreadLog *Prepared = nullptr;
  withThread([&](Process &Self, ThreadLog &Thread) {
    Self.backend<cuda::CudaBackend>().start(Toolkit);
    Prepared = &Thread;
  });
  return Prepared;
}

// The lowest priority that is not reserved: first to start and last to finish
// when the runtime is linked into the program.
__attribute__((constructor(101))) void onLoad() {
  shielded([] {
    Process::installHooks();
    if (gpuinstr_probes_off)
      return;
    ranges::requestNvtx();
    if (currentRun().Options.Mode == format::Mode::Light)
      return;
    cuda::CudaBackend::requestDriverNotice();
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

GPUINSTR_HOT_PATH void gpuinstr_probe_begin(gpuinstr_probe *probe) {
  withThread([probe](Process &Self, ThreadLog &Thread) {
    Call *Open = Thread.open(*probe);
    if (!Open)
      return;
    withBackend(Self, *probe, [&](auto &Api) { Api.begin(Thread, *Open); });
    Self.memory().begin(*Open);
    if (probe->flags & GPUINSTR_BOOKKEEPING)
      return;
    CallPath Path;
    const char *Site = locate(*probe, Thread, Path);
    Thread.count(*Open, Site, Path);
    if (Open->Weight && expectsWork(*probe))
      withBackend(Self, *probe, [&](auto &Api) { Api.measure(*Open); });
    Thread.startClock(*Open);
  });
}

GPUINSTR_HOT_PATH void gpuinstr_probe_end(gpuinstr_probe *probe) {
  if (!probe->token)
    return;
  withThread([&](Process &Self, ThreadLog &Thread) {
    Call *Open = Thread.find(*probe);
    if (!Open)
      return;
    ThreadLog::stopClock(*Open);
    endCall(Self, Thread, *Open);
  });
}

// These two need no shield as long as they only touch the thread's own stack of
// launches.
gpuinstr_u64 gpuinstr_launch_open(const char *site, void *frame,
                                  const char *toolkit) {
  ThreadLog *Thread = ThisThread.Log;
  if (!Thread || !Thread->launches().wasEverUsed())
    Thread = prepareForLaunches(toolkit);
  return Thread ? Thread->launches().open(site, frameAt(frame)) : 0;
}

void gpuinstr_launch_close(gpuinstr_u64 token, int (*peek_at_last_error)()) {
  ThreadLog *Thread = ThisThread.Log;
  const OpenLaunch *Launch = Thread ? Thread->launches().close(token) : nullptr;
  if (Launch && !Launch->Claimed && !Launch->CountedElsewhere)
    closeUnseenLaunch(*Launch, peek_at_last_error);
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
