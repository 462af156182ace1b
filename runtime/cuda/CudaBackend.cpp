#include "cuda/CudaBackend.h"

#include "Coverage.h"
#include "core/Injection.h"
#include "cuda/KernelNames.h"
#include "python/Stacks.h"

namespace gpuinstr::cuda {
namespace {

bool awaitOtherThread(const std::atomic<bool> &IsDone) {
  // Bounded: the starting thread may need the loader's lock, which this one
  // holds if it is in a library's constructor.
  constexpr unsigned LongestWaitMs = 3000;
  thread_local unsigned WaitedMs = 0;
  for (; !IsDone.load(std::memory_order_acquire); ++WaitedMs) {
    if (WaitedMs == LongestWaitMs)
      return false;
    os::sleepMs(1);
  }
  return true;
}

} // namespace

static void noteUnprobedWork(Process &Owner, const std::string &Why) {
  Owner.names().gap(format::GapCause::UnseenWork,
                    "CUDA work that has no probe is not recorded: " + Why);
}

void CudaBackend::requestDriverNotice() { requestInjection(injection::Cuda); }

void CudaBackend::load(const char *Toolkit) {
  // CUDA does not survive fork, and the child inherits this.
  static std::atomic<bool> StartedBefore{false};
  if (StartedBefore.exchange(true)) {
    WhyUntimed = "the process was forked after CUDA had started";
  } else {
    Api = Driver::load();
    if (Api.GetVersion)
      Mocks.findMocks();
    if (Api.release() == 0)
      WhyUntimed = "no NVIDIA driver was found";
    else if (IsLight && !Api.GetContextId)
      WhyUntimed = "light mode needs the driver of CUDA 12 or later";
    else if (IsLight)
      Sampler = std::make_unique<EventSampler>(Owner, Api);
    else
      WhyUntimed = startTracing(Toolkit);
  }
  const Settings &Options = currentRun().Options;
  SeenModules = os::moduleGeneration();
  if (Api.release() == 0)
    Owner.names().note("CUDA calls have no device times: " + WhyUntimed);
  else if (!Times && !Sampler)
    noteUnprobedWork(Owner, WhyUntimed);
  else if (Sampler && !mayUseCupti() && currentRun().WasInjected)
    noteUnprobedWork(Owner, "GPUINSTR_LIGHT_TIMER is events");
  else if (Sampler &&
           (Options.Timer == LightTimer::Cupti || currentRun().WasInjected ||
            python::IsPresent || !loadedCudaLibrary().empty()))
    startBursts(Toolkit);
  if ((IsLight || !Times) && !Options.Metrics.empty())
    Owner.names().warnOnce(
        "no counters are collected: " +
        (Sampler ? "they need GPUINSTR_MODE=trace or profile" : WhyUntimed));
  Started.store(true, std::memory_order_release);
}

std::string CudaBackend::startTracing(const char *Toolkit) {
  if (const char *Tool = injection::otherTool(injection::Cuda))
    return "another tool is attached (" + std::string(Tool) + ")";
  std::string Failure;
  Times =
      startTracer(Owner, Devices, Api, Marks, Toolkit ? Toolkit : "", Failure);
  return Failure;
}

void CudaBackend::startBursts(const char *Toolkit) {
  if (StartingBursts.exchange(true)) {
    awaitOtherThread(HasTriedBursts);
    return;
  }
  if (mayUseCupti()) {
    if (const std::string Failure = startTracing(Toolkit); !Failure.empty())
      noteUnprobedWork(Owner, Failure);
    Shortcuts::forgetAll();
  }
  HasTriedBursts = true;
}

void CudaBackend::watchForLibraries(const char *Toolkit) {
  const uint64_t Generation = os::moduleGeneration();
  if (!mayUseCupti() || SeenModules.exchange(Generation) == Generation)
    return;
  const std::string Library = loadedCudaLibrary();
  if (Library.empty())
    return;
  Owner.names().gap(format::GapCause::UnseenWork,
                    "the program loaded " + Library +
                        " late, so its first work may be in no figure; set "
                        "GPUINSTR_LIGHT_TIMER=cupti");
  startBursts(Toolkit);
}

// Only CUPTI can see a graph's nodes, and only from their making on.
void CudaBackend::prepareForGraphs(const char *Toolkit) {
  if (Sampler && !HasTriedBursts)
    startBursts(Toolkit);
  if (Tracer *Running = Times)
    Running->prepareForGraphs();
}

bool CudaBackend::awaitStart(const char *Toolkit) {
  start(Toolkit);
  return awaitOtherThread(Started);
}

bool CudaBackend::mayAskAbout(uint64_t Handle) {
  if (!Api.GetVersion)
    return false;
  if (!Mocks.mayBeMadeUp(Handle))
    return true;
  if (!NotedMadeUpHandles.load(std::memory_order_relaxed))
    noteMadeUpHandles();
  return false;
}

void CudaBackend::noteMadeUpHandles() {
  NotedMadeUpHandles = true;
  Owner.names().note(Mocks.consequence());
}

uint32_t CudaBackend::nameOf(const gpuinstr_probe &Probe, ThreadLog &Thread) {
  const bool AddsKernel =
      (Probe.flags & GPUINSTR_ADDS_GRAPH_NODE) && Probe.object;
  void *Kernel = reinterpret_cast<void *>(Probe.object);
  std::string_view Name;
  if (Probe.kind != GPUINSTR_KIND_KERNEL && !AddsKernel) {
    Name = directionName(Probe.direction);
  } else if (!(Probe.flags & GPUINSTR_DRIVER_KERNEL)) {
    const KernelName *Known = registeredKernel(Kernel);
    return Known ? Thread.name(Known->Text, Known->Hash) : 0;
  } else if (Kernel && mayAskAbout(Probe.object)) {
    if (const char *Text = Api.kernelName(Kernel))
      Name = Text;
  }
  return Name.empty() ? 0 : Thread.name(Name);
}

Placement CudaBackend::placeOf(const gpuinstr_probe &Probe, ThreadLog &Thread) {
  return Devices.stream(streamOf(Probe), Thread,
                        [this] { return Devices.currentDevice(Api); });
}

format::StreamRecord *CudaBackend::streamRecord(void *Handle,
                                                ThreadLog &Thread) {
  if (!awaitStart(nullptr))
    return nullptr;
  gpuinstr_probe OnStream{};
  OnStream.stream = reinterpret_cast<uintptr_t>(Handle);
  const OwnCalls Unfollowed;
  return placeOf(OnStream, Thread).Stream;
}

void CudaBackend::begin(ThreadLog &Thread, Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  if (!Started.load(std::memory_order_acquire) && !awaitStart(Probe.toolkit))
    return;
  if (Probe.kind == GPUINSTR_KIND_GRAPH ||
      (Probe.flags & GPUINSTR_ADDS_GRAPH_NODE))
    prepareForGraphs(Probe.toolkit);
  Open.Name = nameOf(Probe, Thread);
  if (Sampler && (Probe.flags & GPUINSTR_LAUNCHES_GRAPH)) {
    Open.IsTimedWhole = !tracer();
    Open.Likeness = Thread.likenessOfGraph(Probe.object);
  }
  if (mayCrossDevices(Probe))
    findRoute(Thread, Open);
  if (Probe.flags & GPUINSTR_HAS_STREAM) {
    const Placement Target = placeOf(Probe, Thread);
    Open.Stream = Target.Stream;
    Open.Device = Target.Device;
  } else {
    Open.Device = Devices.device(Probe.flags & GPUINSTR_SELECTS_DEVICE
                                     ? static_cast<unsigned>(Probe.object)
                                     : Devices.currentDevice(Api));
  }
  if (Waits::concerns(Open))
    Marks.begin(Open);
  if (Probe.flags & GPUINSTR_BEGINS_CAPTURE)
    beginCapture();
  if (Probe.flags & GPUINSTR_RELEASES_CONTEXT)
    prepareForReset();
}

bool CudaBackend::mayCrossDevices(const gpuinstr_probe &Probe) const {
  return (Probe.direction == GPUINSTR_DIRECTION_DTOD ||
          Probe.direction == GPUINSTR_DIRECTION_INFERRED) &&
         !Devices.hasOneDevice();
}

// Of a copy that goes through the host, CUPTI reports only the two legs.
void CudaBackend::findRoute(ThreadLog &Thread, Call &Open) {
  Allocations &Memory = Owner.memory();
  const Region From = Thread.regions().around(Memory, Open.Probe->source);
  const Region To = Thread.regions().around(Memory, Open.Probe->address);
  if (!From.Device || !To.Device || From.Device == To.Device ||
      From.IsManaged || To.IsManaged)
    return;
  Open.Between = {From.Device, To.Device};
  Open.Name = Thread.name(directionName(GPUINSTR_DIRECTION_PTOP));
}

void CudaBackend::prepareForReset() {
  if (Sampler)
    Sampler->collect();
  checkForFailure();
}

// No probe may have seen the error.
void CudaBackend::checkForFailure() {
  const OwnCalls Unfollowed;
  if (!Api.currentContext())
    return;
  const RelaxedCapture Relaxed(Api);
  if (const int Status = Api.QueryStream(LegacyStream); isFatal(Status))
    Owner.tickets().failDevice(Status);
}

// Asking the driver every time would double the cost of light mode.
bool CudaBackend::mayBeCaptured(const gpuinstr_probe &Probe) const {
  return !tracer() && Api.GetCaptureStatus && streamOf(Probe) != LegacyStream &&
         (!Sampler || Captures > 0);
}

bool CudaBackend::allowShortcut(const gpuinstr_probe &Probe,
                                Shortcut &New) const {
  if (!Started.load(std::memory_order_acquire) || !New.Stream || !New.Device ||
      mayCrossDevices(Probe) || Owner.tickets().deviceFailed())
    return false;
  // The first successful call describes the device, and light mode's shortcuts
  // skip the test for a capture.
  if ((Api.GetDeviceName && !current(New.Device->Name)) ||
      (IsLight && mayBeCaptured(Probe)))
    return false;
  if (streamOf(Probe) <= PerThreadStream && !Devices.hasOneDevice())
    New.GetCurrentDevice = Api.GetCurrentDevice;
  // Made outside any call, our query would be timed as the program's.
  return !New.GetCurrentDevice || !currentRun().Options.Apis.Driver;
}

void CudaBackend::beginCapture() {
  ++Captures;
  if (Sampler)
    Shortcuts::forgetAll();
}

void CudaBackend::measure(Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  if (!Started.load(std::memory_order_acquire) || !Sampler || Open.ByBursts ||
      !(Probe.flags & GPUINSTR_HAS_STREAM) || !mayAskAboutStream(Probe))
    return;
  const std::optional<bool> IsCapturing = Api.isCapturing(streamOf(Probe));
  if (IsCapturing == false)
    Sampler->begin(Open);
  else if (IsCapturing && Captures <= 0)
    beginCapture();
}

void CudaBackend::end(ThreadLog &Thread, Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  if (!Started.load(std::memory_order_acquire))
    return;
  // First, since the delay would count as the work's.
  if (Open.Cuda.Timing)
    Sampler->end(Open);
  else if (Tracer *Running = tracer())
    Running->end(Thread, Open);
  else if (Probe.status == 0 && expectsWork(Probe) && mayBeCaptured(Probe) &&
           mayAskAboutStream(Probe))
    Open.Captured = Api.isCapturing(streamOf(Probe)).value_or(false);
  if (Open.NeedsContext)
    Open.Counted->Pending.setContext(
        Devices.context(Api.currentContext(), Open.Device));
  if (Probe.status != 0) {
    if (isFatal(Probe.status))
      Owner.tickets().failDevice(Probe.status);
    return;
  }
  Devices.describeDevices(Api);
  if (!returnsAtOnce(Probe))
    followEffects(Thread, Open);
  // Said only now: on a machine with no GPU the program reads as the plain one.
  if (!Times && !Sampler && Api.GetVersion && expectsWork(Probe) &&
      !SaidWhyUntimed.load(std::memory_order_relaxed))
    sayWhyUntimed();
}

void CudaBackend::followEffects(ThreadLog &Thread, Call &Open) {
  const gpuinstr_probe &Probe = *Open.Probe;
  if (Waits::concerns(Open))
    Marks.end(Open);
  if (Probe.flags & GPUINSTR_RECORDS_EVENT)
    Open.ProducedEvent = Probe.object;
  // A query that was answered "not ready" has not waited for its event.
  if (Thread.recordsWaitsOf(Open) &&
      (Open.Flags & GPUINSTR_POLLS) == (Probe.flags & GPUINSTR_POLLS))
    Thread.addWait(Open,
                   Marks.wasRecordedInTrace(Probe.object) ? Probe.object : 0);
  if (Sampler && (Probe.flags & Waits::WaitFlags))
    Sampler->collect();
  if (Sampler && Probe.kind == GPUINSTR_KIND_SYNC && !StartingBursts)
    watchForLibraries(Probe.toolkit);
  if (Probe.flags & GPUINSTR_ENDS_CAPTURE)
    for (int Old = Captures;
         Old > 0 && !Captures.compare_exchange_weak(Old, Old - 1);) {
    }
  if (Probe.flags & (GPUINSTR_STARTS_PROFILER | GPUINSTR_STOPS_PROFILER))
    followProfilerControl(Probe.flags & GPUINSTR_STARTS_PROFILER);
  if (Probe.flags & (GPUINSTR_CREATES_STREAM | GPUINSTR_RELEASES_STREAM))
    Devices.forgetStream(Probe.stream);
  if (Probe.flags & GPUINSTR_CREATES_STREAM)
    placeOf(Probe, Thread);
}

void CudaBackend::sayWhyUntimed() {
  SaidWhyUntimed = true;
  Owner.names().warnOnce("CUDA calls are counted but have no device times: " +
                         WhyUntimed);
}

// Only on request: many programs have these calls for another tool's sake.
void CudaBackend::followProfilerControl(bool Starts) {
  if (!currentRun().Options.FromStart)
    Owner.window().set(Starts);
  else
    Owner.names().note(
        "the program calls cudaProfilerStart or cudaProfilerStop; "
        "to record only between them, set GPUINSTR_FROM_START=0");
}

bool CudaBackend::collect() {
  if (!Started)
    return true;
  const bool HasAllSamples = !Sampler || Sampler->collect();
  if (Tracer *Running = Times;
      (!Running || Running->collect()) && HasAllSamples)
    return true;
  checkForFailure();
  return false;
}

void CudaBackend::giveUpWaiting() {
  if (Tracer *Running = Started ? Times.load() : nullptr)
    Running->giveUpWaiting();
}

} // namespace gpuinstr::cuda
