#ifndef GPUINSTR_RUNTIME_CORE_CALL_H
#define GPUINSTR_RUNTIME_CORE_CALL_H

#include "contract/probe.h"
#include "core/BackendState.h"
#include "core/Bursts.h"
#include "core/EventMarks.h"
#include "core/Pending.h"
#include "core/SamplePlan.h"
#include "core/WorkLog.h"

namespace gpuinstr {

/// Whether a successful call should be followed by finished work.
inline bool expectsWork(const gpuinstr_probe &Probe) {
  return !(Probe.flags & GPUINSTR_NEVER_TIMED) &&
         (Probe.kind == GPUINSTR_KIND_KERNEL ||
          Probe.kind == GPUINSTR_KIND_COPY ||
          Probe.kind == GPUINSTR_KIND_MEMSET ||
          // OpenCL times a command buffer as a whole, and CUDA each node.
          (Probe.kind == GPUINSTR_KIND_GRAPH &&
           Probe.backend == GPUINSTR_BACKEND_OPENCL));
}

inline bool returnsAtOnce(const gpuinstr_probe &Probe) {
  return expectsWork(Probe) && !(Probe.flags & GPUINSTR_BLOCKS);
}

/// Whether light mode's bursts take a sample of such calls.
inline bool givesCudaWork(const gpuinstr_probe &Probe) {
  return Probe.backend == GPUINSTR_BACKEND_CUDA &&
         (expectsWork(Probe) || (Probe.flags & GPUINSTR_LAUNCHES_GRAPH)) &&
         !(Probe.flags & GPUINSTR_ADDS_GRAPH_NODE);
}

/// A copy within the host's memory never reaches the device.
inline bool isWithoutWork(const gpuinstr_probe &Probe) {
  return ((Probe.flags & GPUINSTR_HAS_BYTES) && Probe.bytes == 0) ||
         Probe.direction == GPUINSTR_DIRECTION_HTOH;
}

/// What one thread keeps about one operation.
struct Counter {
  Counter(format::CallTotalsRecord &Totals, uint32_t RandomPhase,
          uint32_t Budget)
      : Totals(Totals), Samples(RandomPhase, Budget) {}

  /// Returns the bytes that the call has moved.
  uint64_t addOutcome(const gpuinstr_probe &Probe, bool Captured,
                      bool IsPending) {
    const bool Ran = Probe.status == 0 && !Captured;
    if (IsPending && Ran)
      Pending.issued();
    else if (IsPending)
      Pending.withdraw();
    if (Probe.status != 0) {
      ++Totals.Failed;
      Totals.LastError = Probe.status;
    } else if (Captured) {
      ++Totals.Captured;
    } else {
      Totals.Bytes += Probe.bytes;
      Totals.WithoutWork += isWithoutWork(Probe) ? 1 : 0;
    }
    return Ran ? Probe.bytes : 0;
  }

  format::CallTotalsRecord &Totals;
  PendingLaunches Pending;
  SamplePlan Samples;
  /// Its call path passes through a library that dlclose may unload, after
  /// which the same addresses can belong to another library.
  bool PathMayBeUnloaded = false;
  uint8_t CertainLeft = Bursts::CertainCalls;
};

struct Placement {
  format::StreamRecord *Stream;
  format::DeviceRecord *Device;
};

/// A call that has begun and not yet ended.
struct Call {
  gpuinstr_probe *Probe = nullptr;
  /// Where on the stack it began.
  uintptr_t StackMark = 0;
  /// Copies, for callbacks: a call left by longjmp has no probe any more.
  unsigned Kind = 0;
  unsigned Flags = 0;

  // Set by the back end before the call is counted.
  format::StreamRecord *Stream = nullptr;
  format::DeviceRecord *Device = nullptr;
  uint32_t Name = 0;
  format::Route Between{};
  /// As in format::OperationRecord.
  uint32_t Likeness = 0;

  uint32_t Range = 0;
  CallId Id;
  Counter *Counted = nullptr;
  /// The calls that its device time, and its host time, stand for: 1, except in
  /// light mode, where most calls are not timed and have 0.
  uint32_t Weight = 0;
  uint32_t HostWeight = 0;
  uint64_t StartNs = 0;
  uint64_t EndNs = 0;
  /// Recording is stopped, or the site is excluded. So is the call's work.
  bool Ignored = false;
  bool Excluded = false;
  bool IsRepeat = false;
  bool IsPending = false;
  /// The first of a run of pending launches: the back end gives its context.
  bool NeedsContext = false;
  /// It added a node to a graph instead of running.
  bool Captured = false;
  /// It has no probe and is not sampled, so it is counted by its name alone.
  bool IsByName = false;
  /// It launches a CUDA graph whose nodes cannot be seen, so the graph is timed
  /// as one piece of work.
  bool IsTimedWhole = false;
  /// Light mode's bursts have made this choice, if ByBursts is set.
  bool ByBursts = false;
  Bursts::Choice Chosen;
  /// In light mode, when the call was chosen; 0 if its cost is not measured.
  uint64_t ChosenNs = 0;

  /// For a call that waits: what will have finished if it succeeds.
  EventMark Awaited;
  /// The handle of the event that the call has given to the program, or 0.
  uint64_t ProducedEvent = 0;

  cuda::CallState Cuda;
  opencl::CallState OpenCL;

  uint32_t streamId() const { return Stream ? Stream->Id : 0; }
  bool hasOwnWork() const { return IsTimedWhole || expectsWork(*Probe); }
};

/// A call that gives the device no work of its own: one of MPI, NCCL or
/// OpenACC. It is on no stack, so the GPU calls that it makes are counted as a
/// library's.
struct HostCall {
  /// Null if it is left out on request, or lost.
  format::CallTotalsRecord *Totals;
  uint64_t Sequence;
  uint64_t StartNs;
  uint64_t EndNs;

  uint32_t operation() const { return Totals ? Totals->Operation : 0; }
};

/// As format::CallField describes them.
struct MessageEvent {
  uint64_t Channel;
  uint64_t Peer;
  uint64_t Tag;
  uint64_t PostedNs;
  uint64_t Bytes;

  /// A collective that says nothing about clocks has a kind but no channel.
  bool isSet() const { return Channel | PostedNs; }
};

/// Describes the call's work, but for its times and shape.
inline Work workOf(const Call &Open) {
  Work Result;
  Result.Call = Open.Id;
  Result.Kind = static_cast<uint16_t>(Open.Kind);
  Result.Stream = Open.streamId();
  Result.Device = Open.Device;
  Result.Bytes = Open.Probe->bytes;
  Result.Weight = Open.Weight;
  return Result;
}

} // namespace gpuinstr

#endif
