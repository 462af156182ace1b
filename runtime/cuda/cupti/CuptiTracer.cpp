// Starts CUPTI's activity tracing, lends it buffers, and has it return them.
#include "cuda/Tracer.h"
#include "cuda/cupti/ActivityReader.h"
#include "cuda/cupti/Buffers.h"
#include "cuda/cupti/CallFollower.h"
#include "cuda/cupti/Interruptions.h"

namespace gpuinstr::cuda {
namespace {

/// By the wall clock: GCC's ThreadSanitizer does not see a mutex being taken
/// with a deadline on the steady one, and reports the unlocking.
std::chrono::system_clock::time_point deadlineIn(unsigned Ms) {
  return std::chrono::system_clock::now() + std::chrono::milliseconds(Ms);
}

class CuptiTracer final : public Tracer {
public:
  CuptiTracer(Process &Owner, const Cupti &Loaded, Topology &Devices,
              const Driver &DriverApi, Waits &Marks)
      : Owner(Owner), Api(Loaded), Devices(Devices), DriverApi(DriverApi),
        Power(Owner, Api), Follower(Owner, Api, this->DriverApi, Devices, Marks,
                                    Calls, Nodes, Power),
        Reader(Owner, Api, Devices, Calls, Nodes) {
    Instance = this;
  }

  CUptiResult start();
  void end(ThreadLog &Thread, Call &Open) override {
    Follower.end(Thread, Open);
  }

  void prepareForGraphs() override {
    if (!HasTriedToAttach.load(std::memory_order_acquire))
      attachLate();
  }

  bool collect() override {
    if (HasSteppedBack || !stopAttaching())
      return true;
    if (Counters)
      Counters->finish();
    flush(0);
    const bool NoneLeft = !Lent.anyLent();
    readFilled();
    return NoneLeft;
  }

  void giveUpWaiting() override {
    Reader.expectUnfinishedWork();
    flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    readFilled();
  }

private:
  CUptiResult attach();
  void attachLate();
  /// Returns whether CUPTI is attached.
  bool stopAttaching();
  static void prepareWindow();
  void followWindow();
  void flushOnTime();
  static void CUPTIAPI lendBuffer(uint8_t **Buffer, size_t *Size,
                                  size_t *MostRecords);
  static void CUPTIAPI takeBuffer(CUcontext Context, uint32_t Stream,
                                  uint8_t *Buffer, size_t Capacity,
                                  size_t Used);
  static void *flushAndRead(void *);
  void flush(uint32_t Flags, bool UnlessExiting = false);
  static void pauseForFork();
  void watchForInterruptions() {
    // The lock keeps a fork from copying the loader's lock while we hold it.
    if (const std::unique_lock Guard(FlushLock, std::try_to_lock); Guard)
      cuda::watchForInterruptions({flushBeforeQuickExit, stepBack}, Api.Handle);
  }
  static void flushBeforeQuickExit();
  static void stepBack();
  void leaveCupti();
  void setZeroedBuffers(bool AreZeroed) const {
    uint8_t Value = AreZeroed;
    size_t Size = sizeof Value;
    Api.ActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER,
                             &Size, &Value);
  }
  void readFilled(bool AlsoLent = false);
  void countDropped(CUcontext Context, uint32_t Stream);

  /// CUPTI's buffer callbacks take no argument of ours.
  static inline CuptiTracer *Instance = nullptr;

  Process &Owner;
  const Cupti Api;
  Topology &Devices;
  const Driver DriverApi;
  Correlations Calls;
  GraphNodes Nodes;
  Switches Power;
  CallFollower Follower;
  ActivityReader Reader;
  CounterSession *Counters = nullptr;

  /// An unforced flush returns every buffer but those with unfinished work.
  Buffers Lent;
  std::atomic<bool> Exiting{false};
  std::atomic<bool> HasThread{false};
  std::atomic<bool> HasSteppedBack{false};
  /// Set by a thread that is about to call _exit, and cleared by ours.
  std::atomic<bool> WantsFlush{false};
  std::mutex AttachLock;
  std::atomic<bool> HasTriedToAttach{false};
  std::atomic<bool> IsAttached{false};
  std::timed_mutex FlushLock;
  std::mutex ReadLock;
};

std::string whyNotStarted(const Cupti &Api, CUptiResult Result) {
  return Result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED
             ? "another tool is using CUPTI"
             : "CUPTI did not start (" + Api.describe(Result) + ")";
}

CUptiResult CuptiTracer::start() {
  const Settings &Options = currentRun().Options;
  const bool IsLight = Owner.file().mode() == format::Mode::Light;
  Window &Recording = Owner.window();
  if (!Options.Metrics.empty() && !IsLight)
    Counters = startCounters({Owner, Api, DriverApi, Nodes, FlushLock});
  // Counters switch the records themselves.
  if (Counters)
    Recording.hold();
  if (IsLight)
    Power.setBurst(false);
  // Once attached, CUPTI slows every launch a little, so a program that waits
  // for its first window does without. But only CUPTI hears cudaProfilerStart
  // from code without probes.
  if (Recording.isOpen() || !Options.FromStart || Counters)
    if (const CUptiResult Result = attach())
      return Result;
  if (IsLight)
    Owner.bursts().start([](bool On) { Instance->Power.setBurst(On); });
  if (Counters)
    Power.setWindow(true);
  else
    Recording.prepareWith(prepareWindow);
  watchForInterruptions();
  HasThread = os::startBackgroundThread(flushAndRead, nullptr);
  if (HasThread) {
    pauseForFork();
    Recording.markWatched();
  } else {
    Owner.names().note("no thread could be started, so CUDA device times were "
                       "saved late: a crash may have lost many");
  }
  return CUPTI_SUCCESS;
}

CUptiResult CuptiTracer::attach() {
  CUptiResult Result = Follower.subscribe(Counters);
  if (Result) {
    HasTriedToAttach = true;
    return Result;
  }
  // Otherwise CUPTI clears each buffer on the thread that is launching.
  setZeroedBuffers(true);
  // CUPTI's own clock is the wall clock, which can step.
  Result = Api.ActivityRegisterTimestampCallback(os::monotonicNs);
  if (!Result)
    Result = Api.ActivityRegisterCallbacks(lendBuffer, takeBuffer);
  if (Result) {
    Power.disconnect();
    Follower.unsubscribe();
  }
  IsAttached = !Result;
  // Last, so that other threads wait for this before they make a graph.
  HasTriedToAttach = true;
  return Result;
}

void CuptiTracer::attachLate() {
  const std::lock_guard Guard(AttachLock);
  if (HasTriedToAttach || Exiting)
    return;
  const OwnCalls Unfollowed;
  if (const CUptiResult Result = attach()) {
    const std::string Why = whyNotStarted(Api, Result);
    Owner.bursts().stop();
    Owner.names().gap(format::GapCause::UnseenWork,
                      "CUDA work that has no probe is not recorded: " + Why);
    return;
  }
  Follower.enableManagedCounters();
  Owner.names().note(
      "code without probes was not followed before the first window, so the "
      "memory that it had allocated is in no figure, and the nodes of the "
      "graphs that it had made are shown at the graph's launch");
}

bool CuptiTracer::stopAttaching() {
  const std::lock_guard Guard(AttachLock);
  Exiting = true;
  return IsAttached;
}

void CuptiTracer::prepareWindow() {
  Instance->attachLate();
  Instance->Power.setWindow(true);
}

// Switching is slow, and a program may start and stop recording very often. So
// it is left to this thread to switch off, once a pause has lasted.
void CuptiTracer::followWindow() {
  // An untraced launch of a graph can spoil the records of a traced one, unless
  // they have been read by then.
  const uint64_t ShortestPauseNs =
      Follower.hasLaunchedGraphs() ? 2'000'000'000 : 100'000'000;
  const std::unique_lock Guard(FlushLock, std::try_to_lock);
  if (!Guard || Exiting)
    return;
  Owner.window().update();
  if (!Counters)
    Owner.window().ifClosedFor(ShortestPauseNs,
                               [&] { Power.setWindow(false); });
  if (Owner.bursts().isActive())
    Owner.bursts().checkPace();
}

// A child that is forked during a flush inherits CUPTI's locks held, and hangs
// in CUPTI's exit handler.
void CuptiTracer::pauseForFork() {
  static thread_local bool HoldsLock = false;
  os::runAroundFork(
      [] {
        // Bounded, since the flush may need a lock that fork has taken already.
        HoldsLock =
            &Instance->Owner == Process::ifStarted() &&
            Instance->FlushLock.try_lock_until(deadlineIn(
                Instance->Counters ? CounterPatienceMs : FlushPeriodMs));
      },
      [] {
        if (HoldsLock)
          Instance->FlushLock.unlock();
      });
}

// Our thread does the work, because a signal handler may be the caller. Work
// that is still running is not waited for.
void CuptiTracer::flushBeforeQuickExit() {
  constexpr unsigned LongestWaitMs = 1000;
  CuptiTracer &Self = *Instance;
  if (&Self.Owner != Process::ifStarted() ||
      Self.Owner.file().header().Pid != os::processId() || !Self.HasThread ||
      Self.Exiting || ThisThread.ShieldDepth ||
      (ThisThread.Log && ThisThread.Log->innermost()))
    return;
  Self.WantsFlush = true;
  for (unsigned Ms = 0; Self.WantsFlush && Ms < LongestWaitMs; ++Ms) {
    Self.Lent.wakeReader();
    os::sleepMs(1);
  }
}

void CuptiTracer::stepBack() {
  CuptiTracer &Self = *Instance;
  static std::once_flag Once;
  if (&Self.Owner == Process::ifStarted() && !ThisThread.IsInOwnCalls &&
      !ThisThread.ShieldDepth)
    shielded([&] { std::call_once(Once, [&] { Self.leaveCupti(); }); });
}

/// Leaves CUPTI as a new client expects to find it.
void CuptiTracer::leaveCupti() {
  const uint64_t AtMs =
      (os::monotonicNs() - Owner.file().header().StartNs) / 1'000'000;
  Owner.names().gap(
      format::GapCause::UnseenWork,
      "from " + std::to_string(AtMs) +
          " ms on, CUDA work is not recorded or has no device time: the "
          "program started to use CUPTI itself, as torch.profiler does");
  Owner.bursts().stop();
  Shortcuts::forgetAll();
  if (!stopAttaching())
    return;
  if (Counters)
    Counters->finish();
  Power.disconnect();
  Follower.unsubscribe();
  Api.ActivityDisable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
  // The new client must not be handed one of our buffers.
  giveUpWaiting();
  setZeroedBuffers(false);
  Api.ActivityRegisterTimestampCallback(os::unixNs);
  HasSteppedBack = true;
}

void CuptiTracer::lendBuffer(uint8_t **Buffer, size_t *Size,
                             size_t *MostRecords) {
  CuptiTracer &Self = *Instance;
  *Buffer = nullptr;
  *MostRecords = *Size = 0;
  // Without a buffer CUPTI drops records, and counts them.
  if (&Self.Owner == Process::ifStarted())
    shielded([&] { *Buffer = Self.Lent.lend(*Size); });
}

void CuptiTracer::takeBuffer(CUcontext Context, uint32_t Stream,
                             uint8_t *Buffer, size_t, size_t Used) {
  CuptiTracer &Self = *Instance;
  if (!Buffer || &Self.Owner != Process::ifStarted())
    return;
  Self.countDropped(Context, Stream);
  // The program's threads may wait for this callback, so reading is left to
  // ours.
  shielded([&] {
    if (!Self.Lent.takeBack(Buffer, Used) || !Self.HasThread || Self.Exiting)
      Self.readFilled();
  });
}

void CuptiTracer::readFilled(bool AlsoLent) {
  const std::lock_guard Guard(ReadLock);
  Calls.catchUp();
  const auto Read = [&](Buffers::Unread Records) {
    const std::vector<Work> &Batch = Reader.read(Records.Bytes, Records.Size);
    if (Counters)
      Counters->observe(Batch);
  };
  Lent.readFilled(Read);
  if (AlsoLent)
    Lent.readLent([&](Buffers::Unread &Records) {
      Records.Size = Reader.finishedBytes(Records.Bytes, Records.Size);
      Read(Records);
    });
}

void CuptiTracer::countDropped(CUcontext Context, uint32_t Stream) {
  size_t Dropped = 0;
  if (Api.ActivityGetNumDroppedRecords(Context, Stream, &Dropped) ==
      CUPTI_SUCCESS)
    Owner.file().countLoss(format::Loss::Work, Dropped);
}

void CuptiTracer::flush(uint32_t Flags, bool UnlessExiting) {
  // Bounded, since a launch whose counters are being collected holds it too.
  const std::unique_lock Guard(FlushLock, deadlineIn(2000));
  // The driver keeps managed memory's records until they are asked for.
  if (!Guard || !IsAttached ||
      (!Lent.anyLent() && !Owner.memory().hasManaged()) ||
      (UnlessExiting && Exiting))
    return;
  const OwnCalls Unfollowed;
  Devices.describeDevices(DriverApi);
  Api.ActivityFlushAll(Flags);
}

void CuptiTracer::flushOnTime() {
  flush(0, true);
  readFilled(/*AlsoLent=*/true);
  if (Counters && !Exiting)
    Counters->sampleClocks();
  watchForInterruptions();
}

void *CuptiTracer::flushAndRead(void *) {
  constexpr uint64_t PeriodNs = FlushPeriodMs * uint64_t{1'000'000};
  constexpr uint64_t ShortestWaitNs = 1'000'000;
  CuptiTracer &Self = *Instance;
  // It stops at exit, before CUDA is torn down.
  for (uint64_t DueNs = os::monotonicNs() + PeriodNs; !Self.Exiting;)
    shielded([&] {
      const uint64_t NowNs = os::monotonicNs();
      if (Self.WantsFlush) {
        // The last buffer is held back while any work in it is unfinished.
        Self.giveUpWaiting();
        Self.WantsFlush = false;
      } else if (NowNs >= DueNs) {
        Self.flushOnTime();
        DueNs = os::monotonicNs() + PeriodNs;
      } else {
        const uint64_t ChangeNs = Self.Owner.window().nextChangeNs();
        const uint64_t UntilNs = ChangeNs ? std::min(ChangeNs, DueNs) : DueNs;
        Self.Lent.awaitFilled(std::max(UntilNs, NowNs + ShortestWaitNs) -
                              NowNs);
      }
      Self.followWindow();
      Self.Owner.file().prepareEventChunk();
      Self.readFilled();
    });
  return nullptr;
}

} // namespace

Tracer *startTracer(Process &Owner, Topology &Devices, const Driver &Api,
                    Waits &Marks, const std::string &Toolkit,
                    std::string &Failure) {
  const std::optional<Cupti> Loaded =
      Cupti::load(Toolkit, Api.release(), Failure);
  if (!Loaded)
    return nullptr;
  // Kept even after a failure, since CUPTI may hold its callbacks.
  auto *New = new CuptiTracer(Owner, *Loaded, Devices, Api, Marks);
  const CUptiResult Result = New->start();
  if (Result == CUPTI_SUCCESS)
    return New;
  Failure = whyNotStarted(*Loaded, Result);
  return nullptr;
}

} // namespace gpuinstr::cuda
