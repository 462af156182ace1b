#include "core/Window.h"

#include "contract/RangeNames.h"
#include "core/Shortcuts.h"

#include <utility>

namespace gpuinstr {

Window::Window(format::FileHeader &Header, Catalog &Names,
               const Settings &Options)
    : Control(Header.Control), Names(Names), Options(Options) {
  if (Options.startsStopped())
    close(Header.StartNs);
  const uint64_t AfterNs =
      Options.startsStopped() ? Options.DelayNs : Options.DurationNs;
  // All the processes of a run count from one moment, which may lie before
  // this host's monotonic clock began.
  const uint64_t LateNs =
      Options.DelayFromUnixNs
          ? Header.StartUnixNs -
                std::min(Header.StartUnixNs, Options.DelayFromUnixNs)
          : 0;
  if (AfterNs)
    Control.NextChangeNs =
        std::max(Header.StartNs + AfterNs, LateNs + 1) - LateNs;
  WasOpened = isOpen();
  setFlag(format::TakesRequests, true);
}

void Window::release() {
  for (int Old = Holds;
       Old > 0 && !Holds.compare_exchange_weak(Old, Old - 1);) {
  }
}

void Window::setFlag(format::RemoteFlag Flag, bool Value) {
  if (Value)
    __atomic_fetch_or(&Control.Flags, Flag, __ATOMIC_RELAXED);
  else
    __atomic_fetch_and(&Control.Flags, ~uint64_t{Flag}, __ATOMIC_RELAXED);
}

void Window::open(uint64_t AtNs, uint64_t DurationNs) {
  DurationNs = DurationNs ? DurationNs : Options.DurationNs;
  const uint64_t DueNs = os::monotonicNs();
  if (!isOpen() && BeforeOpening)
    BeforeOpening();
  // The time that a tracer takes to start is no part of the window.
  AtNs += os::monotonicNs() - DueNs;
  if (Pause)
    publish(std::exchange(Pause, nullptr)->EndNs, AtNs);
  Open = WasOpened = true;
  publish(Control.NextChangeNs, DurationNs ? AtNs + DurationNs : 0);
  setFlag(format::IsStopped, false);
}

void Window::close(uint64_t AtNs) {
  constexpr uint32_t MostPauses = 4096;
  const bool WasOpen = Open.exchange(false);
  HasRequestedEnd = false;
  Shortcuts::forgetAll();
  publish(Control.NextChangeNs, uint64_t{0});
  if (!WasOpen)
    return;
  ClosedNs = AtNs;
  setFlag(format::IsStopped, true);
  if (++Pauses <= MostPauses)
    Pause = Names.define(format::PauseRecord{0, 0, AtNs, 0});
  else if (Pauses == MostPauses + 1)
    Names.note("recording was stopped more than 4,096 times; the later pauses "
               "count as recorded time in which the host worked");
}

void Window::update() {
  const std::unique_lock Guard(Lock, std::try_to_lock);
  if (!Guard)
    return;
  // Without a call in between, a whole window may have passed.
  for (uint64_t Ns = nextChangeNs(); Ns && Ns <= os::monotonicNs();
       Ns = nextChangeNs())
    isOpen() ? close(Ns) : open(Ns);
  const uint32_t Request = __atomic_load_n(&Control.Request, __ATOMIC_ACQUIRE);
  if (Request == Control.Obeyed)
    return;
  const uint64_t DurationNs = current(Control.DurationNs);
  if (Request % 2)
    open(os::monotonicNs(), DurationNs);
  else
    close(os::monotonicNs());
  HasRequestedEnd = isOpen() && DurationNs;
  // The duration in the settings is for the windows that they ask for.
  if (!DurationNs && !Options.Waits)
    publish(Control.NextChangeNs, uint64_t{0});
  publish(Control.Obeyed, Request);
}

void Window::set(bool On) {
  const std::lock_guard Guard(Lock);
  On ? open(os::monotonicNs()) : close(os::monotonicNs());
}

bool Window::wasToldToStop() const {
  const uint32_t Request = current(Control.Obeyed);
  return Request && Request % 2 == 0;
}

bool Window::enterRange(std::string_view Name) {
  const std::string &Wanted = Options.CaptureRange;
  if (Wanted.empty() ||
      (Name != Wanted &&
       (Wanted.find('#') == std::string::npos ||
        format::joinRangeName(format::splitRangeName(Name).Pattern) != Wanted)))
    return false;
  const uint32_t Number = ++Instances;
  const auto &Chosen = Options.CaptureInstances;
  if (!Chosen.empty() &&
      std::none_of(Chosen.begin(), Chosen.end(), [&](const auto &Some) {
        return Number >= Some.first && Number <= Some.second;
      }))
    return false;
  const std::lock_guard Guard(Lock);
  if (!OpenInstances++ && !wasToldToStop() && !HasRequestedEnd)
    open(os::monotonicNs());
  return true;
}

void Window::leaveRange() {
  const std::lock_guard Guard(Lock);
  if (!--OpenInstances && !HasRequestedEnd)
    close(os::monotonicNs());
}

void Window::prepareWith(void (*Prepare)()) {
  const std::lock_guard Guard(Lock);
  BeforeOpening = Prepare;
  if (isOpen())
    Prepare();
}

void Window::ifClosedFor(uint64_t Ns, LambdaRef<> Body) {
  const std::unique_lock Guard(Lock, std::try_to_lock);
  if (Guard && !isOpen() && os::monotonicNs() >= ClosedNs + Ns)
    Body();
}

std::string Window::whyNeverOpened() const {
  if (WasOpened)
    return "";
  if (wasToldToStop())
    return "'gpuinstr stop' was run before its first window";
  if (!Options.CaptureRange.empty())
    return Instances ? "the range '" + Options.CaptureRange + "' began only " +
                           std::to_string(Instances) + " times"
                     : "no range was named '" + Options.CaptureRange +
                           "'; write # for each number in a name";
  if (Options.Waits)
    return "it made no GPU call after a 'gpuinstr start'";
  if (!Options.DelayNs)
    return "";
  if (!nextChangeNs())
    return "it stopped recording itself, which cancels the delay";
  return nextChangeNs() > os::monotonicNs()
             ? "it ended before the delay did"
             : "it made no GPU call after the delay";
}

} // namespace gpuinstr
