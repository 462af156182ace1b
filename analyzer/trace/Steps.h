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

  StepId find(CallId Call) const;
};

struct Steps {
  std::deque<Step> All;
  std::vector<ProcessSteps> Processes;

  /// Does nothing if either is NoStep, or if Waiter was released later still.
  void await(StepId Waiter, StepId Awaited);
};

Steps findSteps(const Trace &Events);

} // namespace gpuinstr

#endif
