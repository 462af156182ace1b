#include "cuda/CudaBackend.h"

#include "core/Injection.h"
#include "cuda/KernelNames.h"

namespace gpuinstr::cuda {
namespace {

constexpr const char *InjectionVariable = "CUDA_INJECTION64_PATH";

} // namespace

void CudaBackend::requestDriverNotice() { requestInjection(InjectionVariable); }

void CudaBackend::start(const char *Toolkit) {
  // CUDA does not survive fork, and the child inherits this.
  static std::atomic<bool> StartedBefore{false};
  if (Starting.exchange(true))
    return;
  if (StartedBefore.exchange(true)) {
    WhyUntimed = "the process was forked after CUDA had started";
  } else {
    Api = Driver::load();
    if (Api.release() == 0)
      WhyUntimed = "no NVIDIA driver was found";
    else if (const char *Tool = otherInjectedTool(InjectionVariable))
      WhyUntimed = "another tool is attached (" + std::string(Tool) + ")";
    else
      Times =
          startTracer(Owner, Devices, Api, Toolkit ? Toolkit : "", WhyUntimed);
  }
  if (Api.release() == 0)
    Owner.names().note("CUDA calls have no device times: " + WhyUntimed);
  Started.store(true, std::memory_order_release);
}

bool CudaBackend::awaitStart(const char *Toolkit) {
  // Bounded: the starting thread may need the loader's lock, which this one
  // holds if it is in a library's constructor.
  constexpr unsigned LongestWaitMs = 3000;
  thread_local unsigned WaitedMs = 0;
  if (!Started.load(std::memory_order_acquire))
    start(Toolkit);
  for (; !Started.load(std::memory_order_acquire); ++WaitedMs) {
    if (WaitedMs == LongestWaitMs)
      return false;
    os::sleepMs(1);
  }
  return true;
}

std::string_view CudaBackend::nameOf(const gpuinstr_probe &Probe) const {
  const bool AddsKernel =
      (Probe.flags & GPUINSTR_ADDS_GRAPH_NODE) && Probe.object;
  if (Probe.kind != GPUINSTR_KIND_KERNEL && !AddsKernel)
    return directionName(Probe.direction);
  void *Kernel = reinterpret_cast<void *>(Probe.object);
  if (!(Probe.flags & GPUINSTR_DRIVER_KERNEL))
    return registeredKernel(Kernel);
  const char *Name = Api.kernelName(Kernel);
  return Name ? Name : "";
}

void CudaBackend::begin(ThreadLog &Thread, Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  if (!awaitStart(Probe.toolkit))
    return;
  if (const std::string_view Name = nameOf(Probe); !Name.empty())
    Open.Name = Thread.name(Name);
  const unsigned Current = Probe.flags & GPUINSTR_SELECTS_DEVICE
                               ? static_cast<unsigned>(Probe.object)
                               : Api.currentDevice();
  if (Probe.flags & GPUINSTR_HAS_STREAM) {
    const Stream Target =
        Devices.stream(Probe.stream, Probe.flags & GPUINSTR_PER_THREAD_STREAM,
                       Current, Thread.id());
    Open.Stream = Target.Id;
    Open.Device = Target.Device;
  } else {
    Open.Device = Devices.device(Current);
  }
}

void CudaBackend::end(ThreadLog &Thread, Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  if (!Started.load(std::memory_order_acquire))
    return;
  if (Times)
    Times->end(Open);
  if (Probe.status != 0)
    return;
  Devices.describeDevices(Api);
  if (Probe.flags & (GPUINSTR_STARTS_PROFILER | GPUINSTR_STOPS_PROFILER))
    followProfilerControl(Probe.flags & GPUINSTR_STARTS_PROFILER);
  if (Probe.flags & (GPUINSTR_CREATES_STREAM | GPUINSTR_RELEASES_STREAM))
    Devices.forgetStream(Probe.stream);
  if (Probe.flags & GPUINSTR_CREATES_STREAM)
    Devices.stream(Probe.stream, false, Api.currentDevice(), Thread.id());
  // Said only now: on a machine with no GPU the program reads as the plain one.
  if (!Times && Api.GetVersion && expectsWork(Probe) &&
      !SaidWhyUntimed.load(std::memory_order_relaxed) &&
      !SaidWhyUntimed.exchange(true))
    Owner.names().warnOnce("CUDA calls are counted but have no device times: " +
                           WhyUntimed);
}

// Only on request: many programs have these calls for another tool's sake.
void CudaBackend::followProfilerControl(bool Starts) {
  if (!currentRun().Options.FromStart)
    Owner.setRecording(Starts);
  else
    Owner.names().note(
        "the program calls cudaProfilerStart or cudaProfilerStop; "
        "to record only between them, set GPUINSTR_FROM_START=0");
}

bool CudaBackend::collect() { return !Started || !Times || Times->collect(); }

void CudaBackend::giveUpWaiting() {
  if (Started && Times)
    Times->giveUpWaiting();
}

} // namespace gpuinstr::cuda
