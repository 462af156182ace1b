// Streams one process's calls, each joined with the work that it issued and
// with the time for which the devices had been idle. It holds only a window of
// recent calls, so its memory does not grow with the trace.
#ifndef GPUINSTR_ANALYZER_TRACE_ACTIVITY_H
#define GPUINSTR_ANALYZER_TRACE_ACTIVITY_H

#include "trace/Trace.h"

namespace gpuinstr {

/// A point in time, with the idle time accumulated so far. A process is idle
/// while no device is running its work and no counters are being collected.
struct Moment {
  uint64_t Ns = 0;
  /// The process's total idle time up to Ns.
  uint64_t IdleNs = 0;
  /// The sum of the durations of the work that has started by then.
  uint64_t WorkNs = 0;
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
  /// This is the first work in the process with this name.
  bool IsFirstOfName;
  /// Other work ran at the same time.
  bool Overlaps = false;
};

struct HostCall : Interval {
  /// Previous and Next can be followed for this many steps.
  static constexpr size_t Reach = 9;

  const Subject *Of;
  CallId Id;
  /// The address that the call allocated or freed.
  uint64_t Address;
  /// The first device work that the call issued.
  std::optional<DeviceWork> Work = {};
  /// The previous and next calls of the same thread.
  const HostCall *Previous = nullptr;
  const HostCall *Next = nullptr;
  /// Whether this call's thread issued the first device work that starts after
  /// the call's start (FeedsAfterStart) or after its end (FeedsAfterEnd).
  bool FeedsAfterStart = false;
  bool FeedsAfterEnd = false;
  /// The program read an OpenCL event's times before its next call.
  bool PrecedesTimerRead = false;
};

/// The period from the end of a process's first kernel to the start of its last
/// kernel.
struct KernelPhase {
  /// The values of Moment::IdleNs at the first and the last kernel. Each is
  /// UINT64_MAX until the stream of events has reached that kernel.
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

/// How many recent calls are kept, so that device work which starts later can
/// still be joined with its call.
constexpr size_t ActivityWindow = 500'000;

/// Streams a process's calls and work to Visitor. Returns the number of device
/// operations that started after their call had left the window. Those calls
/// were visited as if they had issued no work.
uint64_t visitActivity(const Trace &Events, size_t Process,
                       ActivityVisitor &Visitor,
                       size_t Window = ActivityWindow);

} // namespace gpuinstr

#endif
