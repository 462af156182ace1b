// Everything that one process records. It starts at the first GPU call, is
// never torn down, and starts afresh in a forked child.
#ifndef GPUINSTR_RUNTIME_CORE_PROCESS_H
#define GPUINSTR_RUNTIME_CORE_PROCESS_H

#include "core/Allocations.h"
#include "core/Backend.h"
#include "core/FloatState.h"
#include "core/Run.h"

#include <cerrno>
#include <set>
#include <utility>

namespace gpuinstr {

struct ThreadState {
  ThreadLog *Log;
  /// Nonzero while the thread is in the runtime, and may hold its locks.
  unsigned ShieldDepth;
  bool IsInOwnCalls;
  int *Errno;
  /// The part of the thread's stack from which the runtime has room below.
  os::AddressRange Roomy;
  /// Its size, or 0 under a sanitizer.
  size_t DirectSize;
};
inline thread_local ThreadState ThisThread;

/// In a shared library each use of a thread-local is a call, so keep the
/// result.
inline ThreadState &thisThread() { return *opaque(&ThisThread); }

/// While one lives, this thread's calls to the vendor's library are ours.
class OwnCalls {
public:
  OwnCalls() : Before(std::exchange(ThisThread.IsInOwnCalls, true)) {}
  ~OwnCalls() { ThisThread.IsInOwnCalls = Before; }
  OwnCalls(const OwnCalls &) = delete;
  OwnCalls &operator=(const OwnCalls &) = delete;

private:
  bool Before;
};

class Process {
public:
  /// Starts recording if need be. Null when off, or when it cannot start.
  static Process *get() {
    Process *Existing = ifStarted();
    return Existing ? Existing : start();
  }
  static Process *ifStarted() {
    return Current.load(std::memory_order_acquire);
  }

  /// Once, when the runtime is loaded.
  static void installHooks();
  /// Marks the recording as whole, and says where it is.
  GPUINSTR_ALIGNS_STACK static void finish();

  RecordingFile &file() { return *File; }
  Catalog &names() { return Names; }
  CallPaths &paths() { return Paths; }
  WorkLog &work() { return Work; }
  Allocations &memory() { return Memory; }
  Tickets &tickets() { return Waits; }
  StartedRanges &startedRanges() { return Ranges; }
  Window &window() { return Recording; }
  SamplingCost &samplingCost() { return Cost; }
  Bursts &bursts() { return Traced; }

  /// As MPI gives them, in place of what the launcher said.
  void setRank(uint32_t Rank, uint32_t Size);
  /// A copy that lasts as long as the process; the same one for equal texts.
  const char *keepText(const std::string &Text) {
    const std::lock_guard Guard(Lock);
    return KeptTexts.insert(Text).first->c_str();
  }

  /// The calling thread's log. Null, and counted as lost, with no room for it.
  ThreadLog *thread(const ThreadState &Own = thisThread()) {
    return Own.Log ? Own.Log : addThread();
  }

  /// The same, if the thread has one already, and mostly without the call that
  /// a shared library makes to find a thread-local.
  static ThreadLog *threadIfAny() {
    ThreadLog *Likely = likelyThread().load(std::memory_order_acquire);
    return Likely && Likely->isThisThreads() ? Likely : ThisThread.Log;
  }

  bool hasBackend(gpuinstr_backend Id) const { return Backends[Id]; }
  /// Makes the back end on first use. Its constructor must be quick.
  template <typename Derived> Derived &backend() {
    std::atomic<Backend *> &Slot = Backends[Derived::Id];
    Backend *Made = Slot.load(std::memory_order_acquire);
    return static_cast<Derived &>(Made ? *Made : addBackend<Derived>(Slot));
  }

  /// Call after issuing device work. Exit handlers run newest first, so one
  /// registered now runs while the vendor's library is still alive.
  static void expectWorkAtExit() {
    if (!expectsWorkAtExit())
      armExitHandler();
  }

  static bool expectsWorkAtExit() {
    return ExitHandlerArmed.load(std::memory_order_relaxed);
  }

private:
  explicit Process(std::unique_ptr<RecordingFile> File);
  GPUINSTR_SLOW_PATH static Process *start();
  GPUINSTR_SLOW_PATH ThreadLog *addThread();
  template <typename Derived>
  GPUINSTR_SLOW_PATH Backend &addBackend(std::atomic<Backend *> &Slot) {
    const std::lock_guard Guard(Lock);
    if (!Slot)
      Slot = new Derived(*this);
    return *Slot;
  }
  friend class ThreadMemory;
  static void followThreadExit();
  static void followMainThreadExit();
  GPUINSTR_ALIGNS_STACK static void collectAtExit();
  GPUINSTR_SLOW_PATH static void armExitHandler();

  static std::atomic<ThreadLog *> &likelyThread() {
    return LikelyThreads[slotOf<8>(os::threadMark())];
  }

  static std::atomic<Process *> Current;
  static inline std::atomic<bool> ExitHandlerArmed{false};
  static inline std::array<std::atomic<ThreadLog *>, 1 << 8> LikelyThreads{};

  std::unique_ptr<RecordingFile> File;
  Catalog Names;
  CallPaths Paths;
  WorkLog Work;
  Allocations Memory;
  StartedRanges Ranges;
  Tickets Waits;
  format::JobRecord *Job = nullptr;
  Window Recording;
  SamplingCost Cost;
  Bursts Traced;
  std::array<std::atomic<Backend *>, BackendCount> Backends{};
  std::atomic<int64_t> ExitWaitLeftNs;

  std::mutex Lock;
  std::vector<std::unique_ptr<ThreadLog>> Threads;
  std::vector<ThreadLog *> IdleThreads;
  std::set<std::string> KeptTexts;
};

template <typename Action>
void withoutSideEffects(const Action &Body, ThreadState &Own) {
  const int Error = *Own.Errno;
  const FloatState Kept;
  ++Own.ShieldDepth;
  try {
    Body();
  } catch (const std::exception &) {
    if (Process *Started = Process::ifStarted())
      Started->file().countLoss(format::Loss::Calls);
  }
  --Own.ShieldDepth;
  *Own.Errno = Error;
}

/// For a thread that is new to the runtime, short of stack, or sanitized.
GPUINSTR_SLOW_PATH void shieldedWithCare(LambdaRef<> Body, ThreadState &Own);

/// Runs Body on behalf of the program, which must see no exception, no change
/// in errno or floating-point flags, no overflow of its stack and no
/// sanitizer's report.
template <typename Action>
void shielded(Action Body, ThreadState &Own = thisThread()) {
  if (__builtin_expect(os::stackPointer() - Own.Roomy.Begin < Own.DirectSize,
                       1)) {
    withoutSideEffects(Body, Own);
  } else {
    // A copy, so that the usual path need not keep Body in memory.
    const Action Copy = Body;
    shieldedWithCare(Copy, Own);
  }
}

/// Shields Body(Process, ThreadLog), which is skipped if nothing is recorded.
template <typename Action> void withThread(Action Body) {
  if (__atomic_load_n(&gpuinstr_probes_off, __ATOMIC_RELAXED))
    return;
  ThreadState &Own = thisThread();
  shielded(
      [&] {
        Process *Self = Process::get();
        if (ThreadLog *Thread = Self ? Self->thread(Own) : nullptr)
          Body(*Self, *Thread);
      },
      Own);
}

} // namespace gpuinstr

#endif
