#include "core/Process.h"

#include "core/Messages.h"
#include "core/Sanitizers.h"

#include <utility>

// NOLINTNEXTLINE(readability-identifier-naming): part of the probe ABI
int gpuinstr_probes_off = 0;

namespace gpuinstr {
namespace {

std::mutex StartLock;
bool StartFailed = false;
/// When this process was forked from a profiled one, or 0.
uint64_t ForkedNs = 0;
/// The parent's state stays as it is: other threads may have been changing it.
Process *volatile Inherited = nullptr;

template <size_t Size>
void copyText(std::string_view Text, std::array<char, Size> &Into) {
  Text.copy(Into.data(), Size - 1);
}

format::FileHeader describeProcess(const Run &Current) {
  format::FileHeader Header{};
  copyText(Current.Options.RunId, Header.RunId);
  copyText(os::hostName(), Header.Host);
  Header.Pid = os::processId();
  Header.ParentPid = os::parentProcessId();
  Header.ProcessStartMark = os::processStartMark();
  Header.Rank = Current.Job ? int64_t{Current.Job->Rank} : -1;
  Header.StartNs = ForkedNs ? ForkedNs : Current.StartNs;
  Header.StartUnixNs = os::unixNs() - (os::monotonicNs() - Header.StartNs);
  Header.Mode = static_cast<uint32_t>(Current.Options.Mode);
  Header.KeepLastNs = Current.Options.KeepLastNs;
  Header.CoverageFlags = Current.WasInjected ? format::WasInjected : 0;
  return Header;
}

/// Null, after a warning, when there can be no recording.
std::unique_ptr<RecordingFile> createRecording(const Run &Settled) {
  for (const SettingProblem &Problem : Settled.Options.Problems)
    warn(Problem.Message + "; it is ignored");
  if (!os::mayOpenFiles()) {
    warn("nothing is recorded: the program set a seccomp filter before this "
         "process's first GPU call; if the filter lets it create files, set "
         "GPUINSTR_IN_SANDBOX=1");
    return nullptr;
  }
  // These open files, which the program may forbid later.
  os::rememberMainStack();
  os::ticksAreSteady();
  return RecordingFile::create(Settled.Options.Output, describeProcess(Settled),
                               uint64_t{Settled.Options.TraceLimitMiB} << 20);
}

void noteStack(ThreadState &Own, os::AddressRange Stack) {
  // Vendors' libraries are called too, and CUPTI is loaded.
  constexpr size_t EnoughRoom = size_t{256} << 10;
  Own.Roomy = {std::min(Stack.Begin + EnoughRoom, Stack.End), Stack.End};
  Own.DirectSize = sanitizers::arePresent() ? 0 : Stack.End - Own.Roomy.Begin;
}

} // namespace

void shieldedWithCare(LambdaRef<> Body, ThreadState &Own) {
  Own.Errno = &errno;
  const int Error = errno;
  const auto Shielded = [&] {
    const sanitizers::Unchecked Unseen;
    const os::KeptLoaderError Kept;
    withoutSideEffects(Body, Own);
  };
  if (Own.Roomy.holds(os::stackPointer()))
    Shielded();
  else
    os::runOnSpareStack(Shielded);
  errno = Error;
}

ThreadMemory::ThreadMemory() : Older(std::exchange(Newest, this)) {
  Process::followThreadExit();
}

std::atomic<Process *> Process::Current{nullptr};

Process::Process(std::unique_ptr<RecordingFile> Opened)
    : File(std::move(Opened)), Names(*File), Paths(Names), Work(*File, Names),
      Memory(*File, Names), Waits(File->header()),
      Recording(File->header(), Names, currentRun().Options),
      Cost(File->mode() == format::Mode::Light
               ? Names.define(format::SamplingRecord{
                     0, 0, currentRun().Options.LightBudget, 0})
               : nullptr,
           currentRun().Options.LightBudget),
      Traced(Cost, File->header().StartNs, os::monotonicNs()),
      ExitWaitLeftNs(currentRun().Options.ExitWaitMs * int64_t{1'000'000}) {
  File->header().Program = Names.string(os::executablePath());
  if (const std::optional<RankInJob> &Place = currentRun().Job)
    Job = Names.define(format::JobRecord{0, Place->Size});
  FloatState::IsNeeded = File->mode() == format::Mode::Light ||
                         !currentRun().Options.Metrics.empty();
}

void Process::setRank(uint32_t Rank, uint32_t Size) {
  File->header().Rank = Rank;
  if (Job) {
    Job->Size = Size;
    return;
  }
  Job = Names.define(format::JobRecord{0, Size});
  // Under a launcher that we do not know, one folder makes one job.
  if (Size > 1)
    File->header().RunId = {"job"};
}

Process *Process::start() {
  const Run &Settled = currentRun();
  const std::lock_guard Guard(StartLock);
  if (Current || StartFailed)
    return Current;
  std::unique_ptr<RecordingFile> File;
  if (Settled.Options.Mode != format::Mode::Off)
    File = createRecording(Settled);
  if (File) {
    Current = new Process(std::move(File));
  } else {
    StartFailed = true;
    __atomic_store_n(&gpuinstr_probes_off, 1, __ATOMIC_RELAXED);
  }
  return Current;
}

void Process::installHooks() {
  if (currentRun().Options.Mode == format::Mode::Off) {
    gpuinstr_probes_off = 1;
    return;
  }
  os::runInForkedChild([] {
    new (&StartLock) std::mutex;
    Inherited = Current.exchange(nullptr);
    ThisThread.Log = nullptr;
    for (std::atomic<ThreadLog *> &Likely : LikelyThreads)
      Likely = nullptr;
    ExitHandlerArmed = false;
    ForkedNs = os::monotonicNs();
    os::watchMainThread();
  });
  if (os::knowsMainThread())
    os::watchMainThread();
  followMainThreadExit();
}

// PoCL compiles kernels on its own threads, and crashes if they are still at it
// when static destructors run. So the wait has to come before those.
void Process::followMainThreadExit() {
  os::runWhenExitStarts([](void *) { collectAtExit(); });
}

ThreadLog *Process::addThread() {
  ThreadLog *Log = nullptr;
  {
    const std::lock_guard Guard(Lock);
    if (!IdleThreads.empty()) {
      Log = IdleThreads.back();
      IdleThreads.pop_back();
    } else if (auto *Slot = Names.define(format::ThreadRecord{})) {
      Threads.push_back(std::make_unique<ThreadLog>(
          SharedLog{*File, Names, Paths, Ranges, Waits, Recording, Cost, Traced,
                    Work.collectionNs()},
          *Slot));
      Log = Threads.back().get();
    }
  }
  if (!Log) {
    File->countLoss(format::Loss::Calls);
    return nullptr;
  }
  Log->adopt(ThisThread);
  // Rewritten code reads whether a launch is open.
  sanitizers::markWritten(&Log->launches(), sizeof(OpenLaunches));
  noteStack(ThisThread, Log->stack());
  if (os::threadMark())
    likelyThread() = Log;
  followThreadExit();
  // Another thread may have loaded the runtime.
  if (!os::knowsMainThread())
    followMainThreadExit();
  return ThisThread.Log = Log;
}

void Process::followThreadExit() {
  os::runAtThreadExit(
      [](void *) {
        shielded([] {
          // First, since some of it belongs to the log.
          ThreadMemory::deleteAll();
          if (!ThisThread.Log)
            return;
          Process &Self = *ifStarted();
          ThisThread.Log->release();
          const std::lock_guard Guard(Self.Lock);
          Self.IdleThreads.push_back(std::exchange(ThisThread.Log, nullptr));
        });
      },
      &ThisThread);
}

void Process::armExitHandler() {
  if (ExitHandlerArmed.exchange(true))
    return;
  os::runAtExit([] {
    collectAtExit();
    // Work that a later destructor issues registers the handler again.
    ExitHandlerArmed = false;
  });
}

void Process::collectAtExit() {
  Process *Self = ifStarted();
  if (!Self)
    return;
  // ThreadSanitizer objects to an exit while it is looking away.
  sanitizers::Unchecked::end();
  // exit() from a signal handler may have interrupted us, or the vendor's
  // library, with a lock held. What is pending then stays untimed.
  if (ThisThread.ShieldDepth > 0 ||
      (ThisThread.Log && ThisThread.Log->innermost())) {
    Self->File->markEnding(format::ExitedInCall);
    return;
  }
  shielded([Self] {
    for (const std::atomic<Backend *> &Slot : Self->Backends) {
      Backend *Api = Slot;
      for (uint64_t Before = os::monotonicNs(); Api && !Api->collect();) {
        // Nothing finishes on a device that has failed.
        if (Self->ExitWaitLeftNs <= 0 || Self->Waits.deviceFailed()) {
          Self->File->markEnding(format::GaveUpWaiting);
          Api->giveUpWaiting();
          break;
        }
        os::sleepMs(1);
        const uint64_t Now = os::monotonicNs();
        Self->ExitWaitLeftNs -=
            static_cast<int64_t>(Now - std::exchange(Before, Now));
      }
    }
  });
}

void Process::finish() {
  Process *Self = ifStarted();
  if (!Self)
    return;
  format::FileHeader &Header = Self->File->header();
  if (os::mainThreadRunsElsewhere())
    Self->File->markEnding(format::ExitedFromOtherThread);
  if (const std::string Why = Self->Recording.whyNeverOpened(); !Why.empty())
    Self->Names.warnOnce("a process recorded no call: " + Why);
  Header.EndUnixNs = os::unixNs();
  const uint64_t EndNs = os::monotonicNs();
  // Twice, so that no host sees the end before what it vouches for.
  Self->File->flush();
  publish(Header.EndNs, EndNs);
  Self->File->flush();
  // One line is enough for a job whose ranks share a folder.
  if (!currentRun().Options.Quiet &&
      (!currentRun().Job || currentRun().Job->Rank == 0))
    say("profile written to " + currentRun().ShownOutput);
}

} // namespace gpuinstr
