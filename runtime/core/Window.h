// Decides when calls are recorded. Recording is started and stopped by the
// program, by the clock, by a range, or by another process. None of these needs
// a thread or a signal: each call looks at a few words of the recording.
#ifndef GPUINSTR_RUNTIME_CORE_WINDOW_H
#define GPUINSTR_RUNTIME_CORE_WINDOW_H

#include "contract/Settings.h"
#include "core/Catalog.h"
#include "core/Clock.h"

namespace gpuinstr {

class Window {
public:
  Window(format::FileHeader &Header, Catalog &Names, const Settings &Options);

  bool isOpen() const { return Open.load(std::memory_order_acquire); }
  /// Whether a launch or a copy may be passed over without a look at it.
  bool skipsWork() const { return !isOpen() && !isHeld(); }

  /// During a hold, every call is followed to its line, recorded or not. A
  /// capture needs that, because its graph may be replayed later.
  void hold() { ++Holds; }
  void release();
  bool isHeld() const { return Holds.load(std::memory_order_relaxed) > 0; }

  bool isDue(Clock &Time) const {
    const uint64_t ChangeNs = current(Control.NextChangeNs);
    return current(Control.Request) != current(Control.Obeyed) ||
           (ChangeNs && Time.now() >= ChangeNs);
  }
  /// When a delay or a duration ends; 0 if none is running.
  uint64_t nextChangeNs() const { return current(Control.NextChangeNs); }
  /// Does what is due, unless another thread is doing it.
  GPUINSTR_SLOW_PATH void update();
  void set(bool On);

  /// If it returns true, leaveRange must follow when the range ends.
  bool enterRange(std::string_view Name);
  void leaveRange();

  /// Has Prepare called before each opening, and now if it is open.
  void prepareWith(void (*Prepare)());
  void markWatched() { setFlag(format::IsWatched, true); }
  /// Runs Body if the window has been closed for that long, and keeps it so
  /// meanwhile.
  void ifClosedFor(uint64_t Ns, LambdaRef<> Body);

  /// Empty unless the settings chose a window, and none has come.
  std::string whyNeverOpened() const;

private:
  /// If DurationNs is 0, that of the settings applies.
  void open(uint64_t AtNs, uint64_t DurationNs = 0);
  void close(uint64_t AtNs);
  void setFlag(format::RemoteFlag Flag, bool Value);
  bool wasToldToStop() const;

  format::Remote &Control;
  std::atomic<bool> Open{true};
  std::atomic<int> Holds{0};
  Catalog &Names;
  const Settings &Options;
  std::atomic<bool> WasOpened{false};
  std::atomic<uint32_t> Instances{0};

  std::mutex Lock;
  void (*BeforeOpening)() = nullptr;
  uint64_t ClosedNs = 0;
  format::PauseRecord *Pause = nullptr;
  uint32_t Pauses = 0;
  uint32_t OpenInstances = 0;
  /// Another process asked for this window's length, so no range changes it.
  bool HasRequestedEnd = false;
};

} // namespace gpuinstr

#endif
