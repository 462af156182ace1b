// What to change in a program, and at which line.
#ifndef GPUINSTR_ANALYZER_ANALYSIS_ADVICE_ADVICE_H
#define GPUINSTR_ANALYZER_ANALYSIS_ADVICE_ADVICE_H

#include "analysis/advice/Evidence.h"
#include "analysis/replay/Replay.h"

namespace gpuinstr {

struct Rule {
  const char *Name;
  /// The rule finds an error in the program, rather than a cause of slowness.
  bool IsFault;
  const char *Description;
};
inline constexpr Rule Rules[] = {
#define RULE(Facts, Function, ...) {__VA_ARGS__},
#define CALL_RULE RULE
#include "analysis/advice/Rules.def"
};

/// Evidence has one alternative for each rule, in the order of Rules. VariantOf
/// ignores its first parameter, which lets each row of Rules.def expand to a
/// comma followed by a type.
template <typename, typename... Types> using VariantOf = std::variant<Types...>;
using Evidence = VariantOf<void
#define RULE(Facts, ...) , evidence::Facts
#define CALL_RULE RULE
#include "analysis/advice/Rules.def"
                           >;

struct Finding {
  /// The calls that the finding is about.
  Subject Of;
  Evidence Facts;
  /// The time that the problem costs now, and how much of that the rule expects
  /// the advised change to save.
  uint64_t AtStakeNs = 0;
  Count EstimateNs = {};
  /// The line to change, if that is not the line of the calls.
  const Location *Instead = nullptr;
  /// Another line that the evidence mentions.
  const Location *Related = nullptr;
  /// The advised change, for the replay.
  std::vector<Change> Remedy = {};
  /// Other lines that have the same cause.
  std::vector<const Location *> AlsoAt = {};
  /// What limits the kernel that it is about.
  std::optional<Bound> Limit = {};
  /// The wall time that the replay saves; or else the rule's estimate.
  Count SavingNs = {};
  bool IsReplayed = false;

  const Rule &rule() const { return Rules[Facts.index()]; }
  const Location &where() const { return Instead ? *Instead : Of.From->Where; }
};

struct KernelVerdict {
  Subject Of;
  Bound Limit;
  /// The time of the launches that it holds for.
  uint64_t Ns;
  bool HasAdvice = false;
};

struct Verdict {
  /// Sorted by SavingNs, largest first.
  std::vector<Finding> Findings;
  /// The kernels that matter and have enough counters, longest first.
  std::vector<KernelVerdict> Kernels;
  /// The findings that were dropped because other work hides theirs.
  uint64_t Hidden = 0;
  /// The lines of waits that were not judged, because a clock is read next.
  std::vector<const Location *> TimedWaits;
  /// The run's devices are not all alike, so a finding that depends on a
  /// device's limits holds only for that model.
  bool HasSeveralModels = false;

  // The remaining members say what the rules could not judge.
  /// Some process lacks events or device times.
  bool LacksEvents = false;
  /// There are kernels, and none has counters.
  bool LacksCounters = false;
  bool HasCountsOnCpu = false;
  /// The lines of kernels that matter, and whose counters do not tell what
  /// limits them.
  std::vector<Subject> Unjudged;
  /// The same for kernels that probes have counted.
  std::vector<Subject> UnjudgedByProbes;
  bool IsTooLongToReplay = false;
  /// The number of device operations that could not be joined with their calls;
  /// see visitActivity.
  uint64_t LateWork = 0;
};

/// With a filter, the rules judge the whole run, and the verdict has the
/// findings at the lines that the filter keeps.
Verdict advise(const Trace &Events);

} // namespace gpuinstr

#endif
