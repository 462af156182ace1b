// Streams one process's calls, each joined with the work that it issued and
// with the time for which the devices had been idle. It holds only a window of
// recent calls, so its memory does not grow with the trace.
#ifndef GPUINSTR_ANALYZER_TRACE_ACTIVITY_H
#define GPUINSTR_ANALYZER_TRACE_ACTIVITY_H

#include "trace/Trace.h"

namespace gpuinstr {

/// The process is idle while none of its devices runs any of its work, and no
/// counters are being collected.
struct Moment {
  uint64_t Ns = 0;
  /// For how long the process had been idle until then, in all.
  uint64_t IdleNs = 0;
};

inline uint64_t idleBetween(Moment From, Moment To) {
  return minus(To.IdleNs, From.IdleNs);
}

struct Interval {
  Moment Start;
  Moment End;

  uint64_t ns() const { return minus(End.Ns, Start.Ns); }
  uint64_t idleNs() const { return idleBetween(Start, End); }
};

struct DeviceWork : Interval {
  const Subject *Of;
  uint64_t Bytes;
  bool IsPageable;
  /// No earlier work of the process has its name.
  bool IsFirstOfName;
  /// Other work ran at the same time.
  bool Overlaps = false;
};

struct HostCall : Interval {
  /// Previous and Next can be followed for this many steps.
  static constexpr size_t Reach = 9;

  const Subject *Of;
  CallId Id;
  /// The address that it allocated or freed.
  uint64_t Address;
  /// The first work that it issued.
  std::optional<DeviceWork> Work = {};
  /// The same thread's calls before and after it.
  const HostCall *Previous = nullptr;
  const HostCall *Next = nullptr;
  /// Whether the first work to start after the call's start, and after its end,
  /// was issued by the same thread.
  bool FeedsAfterStart = false;
  bool FeedsAfterEnd = false;
};

/// From the end of a process's first kernel to the start of its last.
struct KernelPhase {
  /// Both are Moment::IdleNs. Each is UINT64_MAX until the stream has reached
  /// it.
  uint64_t IdleAtFirst = UINT64_MAX;
  uint64_t IdleAtLast = UINT64_MAX;

  /// The part of the idle time between two moments that falls in this phase.
  uint64_t idleBetween(Moment From, Moment To) const {
    return minus(std::min(To.IdleNs, IdleAtLast),
                 std::max(From.IdleNs, IdleAtFirst));
  }
};

class ActivityVisitor {
public:
  virtual ~ActivityVisitor() = default;

  /// Kernels is valid until the process's last call has been visited.
  virtual void beginProcess(const KernelPhase & /*Kernels*/) {}
  /// Each thread's calls come in order. Ranges are left out. Neither the call
  /// nor its neighbours may be kept after the visit.
  virtual void call(const HostCall &) {}
  virtual void work(const DeviceWork &) {}
};

/// The number of calls that are held while their work may still be to come.
constexpr size_t ActivityWindow = 500'000;

/// Returns the number of pieces of work that started after their call had left
/// the window. Such a call was visited as if it had issued none.
uint64_t visitActivity(const Trace &Events, size_t Process,
                       ActivityVisitor &Visitor,
                       size_t Window = ActivityWindow);

} // namespace gpuinstr

#endif
