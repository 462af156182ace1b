// A run's calls and device work, each with the step that held it up. Unlike the
// rest of this stage, this keeps every event in memory, in about 70 bytes.
#ifndef GPUINSTR_ANALYZER_TRACE_STEPS_H
#define GPUINSTR_ANALYZER_TRACE_STEPS_H

#include "trace/Trace.h"

namespace gpuinstr {

/// An index into Steps::All. Within a process, ids are in order of start.
using StepId = uint32_t;
constexpr StepId NoStep = UINT32_MAX;

/// About the most by which a device's clock is off the host's, and the longest
/// that work takes to start when nothing is in its way.
constexpr uint64_t SlackNs = 50'000;

/// A call or a piece of device work. A call includes the calls made inside it.
struct Step : Span {
  const Subject *Of;
  bool IsWork;
  /// For a call, its thread's previous call. For work, the call that issued it.
  StepId Previous = NoStep;
  /// Of the work and the other ranks' calls that this step had to wait for, the
  /// one that released it last.
  StepId Awaited = NoStep;
  /// A launch that gave counters. The call spans the whole collection, and the
  /// work's time is an estimate.
  bool IsCounted = false;
  /// The call names the events that it waits for.
  bool WaitsForEvents = false;

  /// Work releases its waiters when it ends, and a rank's call when it starts.
  uint64_t releaseNs() const { return IsWork ? EndNs : StartNs; }
};

/// A period in which a thread made no call.
struct Silence : Span {
  /// The call that it follows.
  StepId After;
};

struct ProcessSteps {
  Span Life;
  /// The call that ended last.
  StepId LastCall = NoStep;
  /// For each thread slot, the sequence number and the step of each call.
  std::map<uint32_t, std::vector<std::pair<uint64_t, StepId>>> Calls = {};
  /// In order of start, and without the short ones. Empty for a single thread.
  std::vector<Silence> Silences = {};
  /// The periods in which counters were collected, in order.
  std::vector<Span> Collections = {};
  /// As Trace::unrecorded.
  std::vector<Span> Unrecorded = {};

  StepId find(CallId Call) const;
  /// The part of a period that went on collecting counters.
  uint64_t collectionNs(Span During) const;
  /// Waits between threads are not recorded. A thread is taken to have waited
  /// for another one that fell silent just before its host code ended. Returns
  /// the silences of other threads that began in that host code and so may have
  /// been waited for, if there is such a one; it comes last. The host code
  /// follows the call After, which is NoStep at a thread's start.
  std::vector<Silence> handovers(StepId After, Span HostCode) const;
};

/// What only a replay needs to know of a piece of work.
struct WorkDetails {
  const Shape *Launch = nullptr;
  uint64_t Bytes = 0;
  bool IsPageable = false;
};

struct Steps {
  std::deque<Step> All;
  std::vector<ProcessSteps> Processes;
  const Recording *FirstRecording = nullptr;

  /// A replay needs every dependency, and not only those that held a step up.
  /// The next three are empty without it.
  bool IsForReplay = false;
  /// One for each step.
  std::deque<WorkDetails> Details;
  /// Each has a step, and one that it cannot go on without.
  std::deque<std::pair<StepId, StepId>> Dependencies;
  /// The calls of each collective that no rank left before all had arrived.
  std::deque<std::vector<StepId>> Meetings;

  size_t processOf(const Step &Own) const {
    return Own.Of->In->Recorded - FirstRecording;
  }
  /// Waiter keeps as Awaited whichever released it last. Does nothing if either
  /// is NoStep.
  void await(StepId Waiter, StepId Awaited, bool IsDependency = true);
  /// The same for a dependency that the critical path has no use for.
  void depend(StepId Waiter, StepId Awaited);
};

Steps findSteps(const Trace &Events, bool IsForReplay = false);

/// About how many steps a run has, from its totals.
uint64_t countSteps(const Profile &Run);

} // namespace gpuinstr

#endif
