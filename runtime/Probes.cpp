// The exports that bracket a call. Each finds the process, thread and back end,
// and leaves the work to them.
#include "Probes.h"

#include "Callers.h"
#include "cuda/CudaBackend.h"
#include "opencl/OpenCLBackend.h"

using namespace gpuinstr;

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
  if (const OpenLaunch *Launch = Thread.launches().take()) {
    walkFrames(Launch->Origin, Thread.stack(), Path);
    return Launch->Site;
  }
  return nullptr;
}

/// Key is 0 for a call that is to have no shortcut. An empty Path is found
/// here.
GPUINSTR_SIDE_PATH void beginInFull(gpuinstr_probe &Probe, const char *Site,
                                    CallPath &Path, uint64_t Key) {
  withThread([&](Process &Self, ThreadLog &Thread) {
    Thread.followWindow();
    const uint64_t Epoch = Shortcuts::epoch();
    Call *Open = Thread.open(Probe);
    if (!Open)
      return;
    withBackend(Self, Probe, [&](auto &Api) { Api.begin(Thread, *Open); });
    Self.memory().begin(*Open, Thread.lastFree());
    if (Probe.flags & GPUINSTR_BOOKKEEPING)
      return;
    if (!Site)
      Site = locate(Probe, Thread, Path);
    if (!Site)
      Site = "0000000000000000\0A<<<>>>\0";
    if (!Path.Depth)
      findCallers(Self, Thread, Path);
    else if (python::IsPresent)
      python::addFrames(Self, Thread, Path);
    Thread.count(*Open, Site, Path);
    if (Shortcut New{Key, Epoch, Open->Counted, Open->Stream, Open->Device,
                     nullptr, Open->Name, Open->Range};
        Key && Open->Counted && !Open->Ignored &&
        Self.backend<cuda::CudaBackend>().allowShortcut(Probe, New)) {
      if (Open->Counted->PathMayBeUnloaded)
        New.Unloads = os::modulesUnloaded();
      Thread.shortcuts().add(New);
    }
    if (Open->Weight && Open->hasOwnWork())
      withBackend(Self, Probe, [&](auto &Api) { Api.measure(*Open); });
    Thread.startClock(*Open);
  });
}

void endCall(Process &Self, ThreadLog &Thread, Call &Open) {
  withBackend(Self, *Open.Probe, [&](auto &Api) { Api.end(Thread, Open); });
  Self.memory().end(Open, Thread.lastFree());
  Thread.close(Open);
}

/// Ends a traced repeat that went as usual, of which the back end need not
/// hear.
GPUINSTR_HOT_PATH GPUINSTR_SIDE_PATH bool
endRepeat(const gpuinstr_probe &Probe) {
  ThreadLog *Thread = Process::threadIfAny();
  Call *Open = Thread ? Thread->find(Probe) : nullptr;
  if (!Open || !Open->IsRepeat || !Open->Cuda.Correlation || Open->Captured ||
      Open->NeedsContext || Probe.status != 0 || !Thread->hasRoomForEvent() ||
      !Process::expectsWorkAtExit())
    return false;
  Thread->stopClock(*Open);
  Thread->close(*Open);
  return true;
}

GPUINSTR_SIDE_PATH void endInFull(gpuinstr_probe &Probe) {
  withThread([&](Process &Self, ThreadLog &Thread) {
    if (Call *Open = Thread.find(Probe)) {
      Thread.stopClock(*Open);
      endCall(Self, Thread, *Open);
    }
  });
}

/// A <<<>>> whose stub has no probe, and which no tracer saw reach the driver.
GPUINSTR_SIDE_PATH void countUnseenLaunch(const OpenLaunch &Launch,
                                          int (*PeekAtLastError)()) {
  withThread([&](Process &Self, ThreadLog &Thread) {
    // An argument that throws abandons the launch.
    if (os::programIsUnwinding())
      return;
    gpuinstr_probe Probe{};
    Probe.status = PeekAtLastError();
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

} // namespace

void gpuinstr::beginUnprobed(gpuinstr_probe &Probe, const char *Site) {
  CallPath Path;
  beginInFull(Probe, Site, Path, 0);
}

// What these do outside withThread touches only the thread's own memory, and
// cannot fail or change errno.
// NOLINTBEGIN(readability-identifier-naming): the C ABI's names
extern "C" {

GPUINSTR_HOT_PATH void gpuinstr_probe_begin(gpuinstr_probe *probe) {
  ThreadLog *Thread = Process::threadIfAny();
  CallPath Path;
  const bool MayBeQuick = Thread &&
                          cuda::CudaBackend::mayHaveShortcut(*probe) &&
                          !Thread->isWindowDue();
  if (MayBeQuick && Thread->skipWork()) {
    if (!probe->site)
      Thread->launches().take();
    return;
  }
  const char *Site = MayBeQuick && !python::IsPresent
                         ? locate(*probe, *Thread, Path)
                         : nullptr;
  const uint64_t Key = Site ? Thread->shortcutKey(*probe, Site, Path) : 0;
  const Shortcut *Known = Site ? Thread->shortcuts().find(Key) : nullptr;
  if (!Known || !Thread->repeat(*probe, *Known))
    beginInFull(*probe, Site, Path, Key);
}

GPUINSTR_HOT_PATH void gpuinstr_probe_end(gpuinstr_probe *probe) {
  if (Counter *Counted = ThreadLog::onlyCounted(*probe)) {
    Counted->addOutcome(*probe, false, Counted->Pending.Record);
    if (cuda::isFatal(probe->status))
      Process::ifStarted()->tickets().failDevice(probe->status);
  } else if (probe->token && !endRepeat(*probe)) {
    endInFull(*probe);
  }
}

GPUINSTR_HOT_PATH const gpuinstr_u64 *
gpuinstr_launch_open(const char *site, void *frame, const char *toolkit) {
  ThreadLog *Thread = Process::threadIfAny();
  if (!Thread || !Thread->launches().wasEverUsed())
    Thread = prepareForLaunches(toolkit);
  return Thread ? Thread->launches().open(site, frameAt(frame)) : nullptr;
}

void gpuinstr_launch_close(const gpuinstr_u64 *opened,
                           int (*peek_at_last_error)()) {
  ThreadLog *Thread = Process::threadIfAny();
  if (const OpenLaunch *Launch =
          Thread ? Thread->launches().take(opened) : nullptr)
    countUnseenLaunch(*Launch, peek_at_last_error);
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
